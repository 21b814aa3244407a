// Package recording stores the models' side of a test, and plays it back while the server is
// really called. A reply is given again only if all that led to it is as it was, but for values
// that are new on every run.
package recording

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"

	"mcpe2e/engine/agent/provider"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/jsonfile"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/textfile"
)

// format is that of new recordings. Format 1 differs only in its judgements: see Question.inFormat1.
const format = 2

// recordHint mends a recording that is missing or stale.
const recordHint = "record it, with a model: --record"

// rejudgeHint mends a recording whose conversations are still good.
const rejudgeHint = "judge the recorded conversations again, with a judge: --rejudge"

// Identity is a model with its settings. In a replay, one with no name stands for whichever was recorded.
type Identity struct {
	Model   string           `json:"model"`
	Options provider.Options `json:"options,omitzero"`
}

type document struct {
	Format int `json:"format"`
	// Run is the id that ctx.unique() began with.
	Run           string          `json:"run"`
	Conversations []*conversation `json:"conversations,omitempty"`
	Judgements    []*judgement    `json:"judgements,omitempty"`
}

// Tape is the recording of one test. It is safe for concurrent use.
type Tape struct {
	masker *result.Masker
	run    string

	mu sync.Mutex
	document
	players []*Player
}

// New starts a recording in the run with this id.
func New(run string, masker *result.Masker) *Tape {
	return &Tape{masker: masker, run: run, document: document{Format: format, Run: run}}
}

// Load reads a recording, to be replayed in the run with this id.
func Load(content []byte, run string, masker *result.Masker) (*Tape, error) {
	tape := &Tape{masker: masker, run: run}
	content, err := textfile.Decode(content)
	if err == nil {
		err = json.Unmarshal(content, &tape.document)
	}
	switch {
	case err != nil:
		return nil, err
	case tape.Format < 1 || tape.Format > format:
		return nil, fmt.Errorf("its format is %d, and this version of mcpe2e reads 1 to %d", tape.Format, format)
	case tape.Run == "" || slices.Contains(tape.Conversations, nil) || slices.Contains(tape.Judgements, nil):
		return nil, errors.New("a part of it is missing")
	}
	return tape, nil
}

// Encode gives the file's content.
func (t *Tape) Encode() []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.masker.MaskJSON(indented(t.document))
}

// Unused says that a replay did not get to all that was recorded.
func (t *Tape) Unused() bool {
	unfinished := t.Unfinished()
	t.mu.Lock()
	defer t.mu.Unlock()
	return unfinished || slices.ContainsFunc(t.Judgements, func(j *judgement) bool { return !j.played })
}

// Unfinished reports whether a replay did not get to the end of every conversation.
func (t *Tape) Unfinished() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(t.Conversations, func(c *conversation) bool { return c.played < len(c.Messages) })
}

// Judged reports whether the tape holds a judgement.
func (t *Tape) Judged() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.Judgements) > 0
}

var unfitForFile = lazy.Regexp(`[^a-z0-9_]+`)

// Path gives the file of the test with this label, beside its script.
func Path(script, label string) string {
	name := strings.Trim(unfitForFile().ReplaceAllString(strings.ToLower(label), "-"), "-")
	if name != label || len(name) > 80 {
		sum := sha256.Sum256([]byte(label))
		name = fmt.Sprintf("%.80s-%x", name, sum[:4])
	}
	return path.Join(path.Dir(script), "__recordings__", path.Base(script), name+".json")
}

// indented encodes what was itself read from JSON, or built of plain values, and so cannot fail.
func indented(value any) []byte {
	content, _ := jsonfile.Encode(value)
	return content
}

// canonical gives a value as masked JSON, with keys sorted and numbers exact.
func (t *Tape) canonical(value any) string {
	decoder := json.NewDecoder(bytes.NewReader(t.masker.MaskJSON(indented(value))))
	decoder.UseNumber()
	var plain any
	_ = decoder.Decode(&plain)
	return string(indented(plain))
}

func stale(what, recorded, present string) *result.Failure {
	return difference(result.KindConfig, "the recording is stale: "+what+" has changed", recorded, present).WithHint(recordHint)
}

func drift(what, recorded, present string) *result.Failure {
	return difference(result.KindDrift, what+" is not as it was recorded", recorded, present).
		WithHint(`if the change is right, --record again; if the value is new on every run, name it: agent.ask(..., volatile = [r"order-\d+"])`)
}

func difference(kind result.Kind, message, recorded, present string) *result.Failure {
	const longestDiffed = 256 << 10
	failure := &result.Failure{Kind: kind, Message: message, Want: recorded, Got: present}
	if len(recorded)+len(present) <= longestDiffed {
		lines := strings.SplitN(udiff.Unified("recorded", "now", asLines(recorded), asLines(present)), "\n", 3)
		failure.Diff = strings.TrimSuffix(lines[len(lines)-1], "\n")
	}
	return failure
}

func asLines(text string) string {
	if json.Valid([]byte(text)) {
		return string(indented(json.RawMessage(text)))
	}
	return text + "\n"
}
