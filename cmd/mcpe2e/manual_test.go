package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"

	"mcpe2e/engine/system/host"
)

func manualPages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	readmes, _ := filepath.Glob(filepath.Join(repository, "examples", "*", "README.md"))
	pages := map[string]string{}
	for _, path := range slices.Concat(paths, readmes, []string{filepath.Join(repository, "README.md")}) {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(content)
	}
	return pages
}

func isExampleReadme(path string) bool {
	return filepath.Dir(filepath.Dir(path)) == filepath.Join(repository, "examples")
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	for path, page := range manualPages(t) {
		name, _ := filepath.Rel(repository, path)
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which is not there", name, match[1])
			} else if match[2] != "" && !slices.Contains(anchors(target), match[2]) {
				t.Errorf("%s links to %s#%s, but that page has no such heading", name, match[1], match[2])
			}
		}
	}
}

// TestEveryExampleRunsInCI requires a README whose commands TestManualCommands runs, or that names a make target of CI.
func TestEveryExampleRunsInCI(t *testing.T) {
	ci, err := os.ReadFile(filepath.Join(repository, ".ci", "run"))
	if err != nil {
		t.Fatal(err)
	}
	targets := regexp.MustCompile(`(?m)^step (make test\S*)`).FindAllStringSubmatch(string(ci), -1)
	examples, err := os.ReadDir(filepath.Join(repository, "examples"))
	if err != nil {
		t.Fatal(err)
	}
	pages := manualPages(t)
	for _, example := range examples {
		readme := pages[filepath.Join(repository, "examples", example.Name(), "README.md")]
		hasCommands := slices.ContainsFunc(codeBlocks(readme), func(block codeBlock) bool { return block.language == "console" })
		namesTarget := slices.ContainsFunc(targets, func(target []string) bool { return strings.Contains(readme, "`"+target[1]+"`") })
		if example.IsDir() && !hasCommands && !namesTarget {
			t.Errorf("examples/%s needs a README.md that has a console block, or names the make target of .ci/run that runs it", example.Name())
		}
	}
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

// anchors returns the anchors that GitHub makes for the headings of a page.
func anchors(path string) []string {
	source, _ := os.ReadFile(path)
	var found []string
	for _, heading := range markdownNodes[*ast.Heading](source) {
		title := strings.ToLower(string(heading.Lines().Value(source)))
		found = append(found, strings.ReplaceAll(notInAnchor.ReplaceAllString(title, ""), " ", "-"))
	}
	return found
}

// exampleContext defines what the text around a fragment introduces.
const exampleContext = `
shop = mcp.demo()
defaults(server = shop)
client = mcp.connect(shop)
products = csv.read("products.csv")
orders = products
order = "order-1"
browse = lambda client, row: client.call("search", {"query": row["name"]})
buy = lambda client, row: client.call("add_to_cart", row)

def test_the_server_answers(client):
    assert(client.tools())
`

// exampleFiles stand in for the reader's own. The commands start the demo server.
var exampleFiles = map[string]string{
	"products.csv":     "sku,name,price\n00742,Blue Kettle,34.50\n",
	"accounts.csv":     "name,sku,token\nBlue Kettle,00742,first-token\nBlue Kettle,00742,second-token\n",
	".vscode/mcp.json": `{"servers": {"shop": {"command": "node"}}}`,
	"node":             "#!/bin/sh\nexec mcpe2e demo ${PORT:+--http 127.0.0.1:$PORT}\n",
}

var (
	// unrunnable marks the examples that need a model, a remote or another server, or minutes. They are only read.
	unrunnable = regexp.MustCompile(`agent\.|example\.com|SHOP_URL|add_note|list_notes|sandbox|capacity\(|think =`)
	loadShape  = regexp.MustCompile(`\b(vus|ramp|duration|iterations) = "?\w+"?,\s*`)
	loadBound  = regexp.MustCompile(`< \d+m?s`)
)

// shortened gives an example whose loads are brief, and bound no time that a busy machine could pass.
func shortened(example string) string {
	if !strings.Contains(example, "mix =") || unrunnable.MatchString(example) {
		return example
	}
	example = loadBound.ReplaceAllString(loadShape.ReplaceAllString(example, ""), "< 1m")
	return strings.ReplaceAll(example, "mix =", "vus = 2, iterations = 20, mix =")
}

func TestManualExamplesPass(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for node is a shell script")
	}
	for path, page := range manualPages(t) {
		// The package builtins checks the single lines of its reference, and an example's README quotes that example's files.
		if filepath.Base(path) == "builtins.md" || isExampleReadme(path) {
			continue
		}
		for i, block := range codeBlocks(page) {
			if block.language != "python" || block.title != "" { // TestManualCommands runs the blocks that have a title.
				continue
			}
			t.Run(fmt.Sprintf("%s/%d", filepath.Base(path), i+1), func(t *testing.T) {
				t.Parallel()
				tryExample(t, block.content)
			})
		}
	}
}

func tryExample(t *testing.T, example string) {
	folder := t.TempDir()
	write := func(name, content string) {
		if err := host.Create(filepath.Join(folder, name), content); err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range exampleFiles {
		write(name, content)
	}
	if err := os.Chmod(filepath.Join(folder, "node"), 0o700); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(example, "cancel_order") {
		example = `client.call("checkout", {"cart": client.call("add_to_cart", {"sku": "00742"}).data["id"]})` + "\n" + example
	}
	write("example_test.star", exampleContext+shortened(example))
	command := exec.Command("mcpe2e", "script", "run", "--no-save")
	if unrunnable.MatchString(example) {
		command = exec.Command("mcpe2e", "script", "check")
	}
	command.Dir = folder
	command.Env = []string{"PATH=" + folder + ":" + os.Getenv("PATH"), "SHOP_URL=http://127.0.0.1:1/mcp", "SHOP_TOKEN=a-token", "SHOP_SECRET=a-secret", "GEMINI_API_KEY=a-key-1"}
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
