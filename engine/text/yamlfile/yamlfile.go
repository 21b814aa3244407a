// Package yamlfile parses the YAML that users write, and says where it is wrong.
package yamlfile

import (
	"errors"
	"fmt"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/textfile"
)

// Mistake is where a text stops being YAML. The caller knows the file and the failure's kind.
type Mistake struct {
	// Line counts from 1.
	Line    int
	Message string
	// Hint names a cause that an editor does not show, or is "".
	Hint string
}

// unseenSpace is white space that an editor shows as spaces, and YAML does not take for them.
var unseenSpace = lazy.Regexp(`(?m)^ *[\t\x{a0}]|[:-]\x{a0}`)

// barePlaceholder matches a ${NAME} without quotes inside brackets, where its braces end the value.
var barePlaceholder = lazy.Regexp(`[{\[,][^{\[,"'\n]*\$\{`)

// tightColon matches a key without the space after its colon, but not a URL.
var tightColon = lazy.Regexp(`(?m)^ *[A-Za-z_]+:[^\s/]`)

// Documents gives the body of each document in UTF-8 text, leaving out empty ones.
func Documents(text []byte) ([]ast.Node, *Mistake) {
	text = textfile.WithLF(text)
	file, err := parser.ParseBytes(text, 0)
	if err != nil {
		mistake := &Mistake{Line: 1, Message: err.Error()}
		if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
			mistake.Line, mistake.Message = syntax.GetToken().Position.Line, syntax.GetMessage()
		}
		if found := tightColon().FindIndex(text); found != nil && textfile.LineAt(text, found[0]) <= mistake.Line {
			mistake.Hint = fmt.Sprintf("put a space after the colon on line %d", textfile.LineAt(text, found[0]))
		}
		if found := barePlaceholder().FindIndex(text); found != nil && textfile.LineAt(text, found[0]) == mistake.Line {
			mistake.Hint = `inside [...] or {...}, a value with ${NAME} needs quotes: "${NAME}"`
		}
		if found := unseenSpace().FindIndex(text); found != nil {
			mistake.Hint = fmt.Sprintf("line %d has a tab or a no-break space where YAML needs plain spaces", textfile.LineAt(text, found[0]))
		}
		return nil, mistake
	}
	var bodies []ast.Node
	for _, document := range file.Docs {
		if document.Body != nil && document.Body.Type() != ast.DirectiveType {
			bodies = append(bodies, document.Body)
		}
	}
	return bodies, nil
}
