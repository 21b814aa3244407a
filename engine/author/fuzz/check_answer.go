package fuzz

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/author/chain"
	"mcpe2e/engine/mcp/crash"
	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// answerChecks are those that need one call only. They run on every answer.
var answerChecks = []struct {
	kind  Kind
	check func(*answer) *violation
}{
	{Crash, crashes}, {StackTrace, showsStackTrace}, {OutputSchema, breaksOutputSchema},
	{AcceptsInvalid, acceptsInvalid}, {ErrorAsSuccess, reportsErrorAsSuccess},
}

// checkAnswer runs the check of one kind.
func checkAnswer(kind Kind, a *answer) *violation {
	for _, c := range answerChecks {
		if c.kind == kind && a != nil && !a.abandoned {
			if b := c.check(a); b != nil {
				b.kind, b.tool = kind, a.tool.name
				return b
			}
		}
	}
	return nil
}

func (t *trial) inspect(s *step) {
	for _, c := range answerChecks {
		t.f.checked[c.kind] = true
		t.keep(testCase{property: validAnswer{s.id, c.kind}}, validAnswer{s.id, c.kind}.violation(t))
	}
}

// validAnswer requires that the answer of a step passes one of answerChecks.
type validAnswer struct {
	step int
	kind Kind
}

func (c validAnswer) violation(t *trial) *violation {
	b := checkAnswer(c.kind, t.answers[c.step])
	if b == nil || c.kind != ErrorAsSuccess {
		return b
	}
	// Text that was asked for by an id that the run did not make may be a stored error, such as a log's entry.
	s := t.step(c.step)
	for _, v := range s.args.sent(s.tool()) {
		if v.form == reference && v.handle.preexisting && !t.answers[c.step].data.Exists() {
			return nil
		}
	}
	return b
}

func (c validAnswer) write(w *writer) { w.check(c.step, c.kind) }

// invalidity returns how a call's arguments break its tool's input schema, or nil.
func (a *answer) invalidity() error {
	if a.tool.input == nil {
		return nil
	}
	return a.tool.input.Validate(a.args)
}

const internalError = -32603

var (
	// refusalText matches a message that its author wrote for the caller, though it was sent as an internal error.
	refusalText = lazy.Regexp(`(?i)not found|no such|does not exist|invalid|unknown|must |required|missing|already|denied|not allowed|` +
		`unsupported|not supported|syntax|expected|too (?:long|large|small|big|many)|empty|cannot be|only |please |` +
		`unauthori[sz]ed|forbidden|authenticat|credential|api key|not (?:configured|connected|installed|available)`)
	// unreachableText matches the failure of something that the server depends on.
	unreachableText = lazy.Regexp(`(?i)ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|ETIMEDOUT|fetch failed|connection refused|name resolution|network is unreachable`)
)

// crashes finds an exit, a hang, error -32603, HTTP 5xx or the text of a runtime error, on valid input.
// Invalid input may get any error, but must not end the server.
func crashes(a *answer) *violation {
	if a.worked() {
		return nil
	}
	b := &violation{evidence: a.refusal}
	if a.failure != nil {
		b.stderr = a.failure.Stderr
	} else if a.Error != nil {
		b.stderr = a.Error.Stderr
	}
	switch sign, found := a.crashSign(); {
	case a.failure != nil && a.failure.Kind == result.KindServerExited:
		b.problem, b.crashed = "makes the server exit", a.crashed
		return b
	case a.silent:
		b.problem = "makes the server stop answering"
		return b
	case a.failure != nil && a.failure.Kind == result.KindTimeout:
		b.problem, b.unproven = "does not answer in time, though the server answers other requests", true
	case a.failure != nil && a.failure.Kind == result.KindHTTP && a.failure.Code >= 500:
		b.problem, b.unproven = fmt.Sprintf("answers valid input with HTTP %d", a.failure.Code), a.failure.Code >= 502 && a.failure.Code <= 504
	case a.failure != nil && a.failure.Kind == result.KindConnect:
		b.problem = "drops the connection without an answer"
	case found && sign.Kind == crash.RuntimeError:
		b.problem, b.cause = "answers valid input with a runtime error", withoutValues(sign.Excerpt)
	case found && sign.Kind == crash.Masked:
		b.problem, b.unproven = "answers valid input with "+string(sign.Kind), true
		if cause, logged := crash.Unmask(a.refusal, a.log, string(a.args)); logged {
			b.problem, b.unproven = "answers valid input with a runtime error", false
			b.cause, b.evidence, b.stderr = withoutValues(cause.Excerpt), a.refusal+", and logs "+cause.Excerpt, a.log
		}
	case a.Error != nil && a.Error.Code == internalError && !unreachableText().MatchString(a.refusal):
		b.problem, b.unproven = "answers valid input with error -32603", refusalText().MatchString(a.refusal)
	default:
		return nil
	}
	if a.invalidity() != nil {
		return nil
	}
	return b
}

// crashSign looks for a stack trace or a runtime error in a refusal.
func (a *answer) crashSign() (crash.Sign, bool) {
	if a.worked() {
		return crash.Sign{}, false
	}
	if a.sign == nil {
		a.sign = new(a.tool.signIn(strings.TrimSpace(a.refusal+"\n"+string(a.ErrorData)), a.args))
	}
	return *a.sign, a.sign.Kind != ""
}

// signIn remembers the short messages that had no sign, since a tool repeats them and the search is slow.
func (t *tool) signIn(message string, args []byte) crash.Sign {
	const longest, most = 500, 200
	key := ""
	if len(message) <= longest {
		key = withoutMarkers(message)
	}
	if t.ordinary[key] {
		return crash.Sign{}
	}
	sign, found := crash.Find(message, string(args))
	if !found && key != "" && len(t.ordinary) < most {
		t.ordinary[key] = true
	}
	return sign
}

// showsStackTrace finds a stack trace in an error, whatever the input.
func showsStackTrace(a *answer) *violation {
	if sign, found := a.crashSign(); found && sign.Kind == crash.StackTrace {
		return &violation{problem: "answers with a " + sign.Language + " stack trace", cause: "trace " + sign.Language, evidence: a.refusal}
	}
	return nil
}

// escapedSurrogates matches a run of UTF-16 surrogates as JSON escapes them, also in JSON that is itself a string.
var escapedSurrogates = lazy.Regexp(`(?i)(?:\\{1,2}ud[89a-f][0-9a-f]{2})+`)

// breaksOutputSchema finds a result that breaks the tool's output schema or the protocol, or has half of a character.
func breaksOutputSchema(a *answer) *violation {
	switch {
	case a.failure != nil && a.failure.Kind == result.KindProtocol:
		return &violation{problem: "sends an ill-formed answer", cause: withoutValues(a.refusal), evidence: a.refusal}
	case a.failure != nil || a.Error != nil:
		return outputRefusedBySDK(a)
	case hasLoneSurrogate(string(a.Result)):
		return &violation{problem: "answers with ill-formed Unicode: half of a surrogate pair", evidence: string(a.Result)}
	case a.tool.output == nil:
		return nil
	case a.Structured() == nil:
		return &violation{problem: "declares an output schema, but answers without structuredContent", evidence: a.text}
	}
	if err := a.tool.output.Validate(a.Structured()); len(schema.Problems(err)) > 0 {
		return &violation{problem: "breaks its output schema", cause: "output " + subjectOf(err), evidence: err.Error()}
	}
	return nil
}

// outputRefusedBySDK finds the error that the official SDKs send in place of a result that breaks its schema.
func outputRefusedBySDK(a *answer) *violation {
	if a.Error != nil && strings.Contains(head(a.refusal), "Output validation error") {
		return &violation{problem: "breaks its output schema, so its SDK sends an error instead", evidence: a.refusal}
	}
	return nil
}

func hasLoneSurrogate(json string) bool {
	if !strings.Contains(json, `\ud`) && !strings.Contains(json, `\uD`) {
		return false
	}
	for _, run := range escapedSurrogates().FindAllString(json, -1) {
		var units []uint16
		for _, escape := range strings.FieldsFunc(run, func(r rune) bool { return r == '\\' }) {
			var unit uint16
			_, _ = fmt.Sscanf(escape[1:], "%x", &unit) // The pattern allows only hexadecimal digits.
			units = append(units, unit)
		}
		// Escaped twice, it may be a document's own words about surrogates, unless it is in a text that the run wrote.
		if slices.Contains(utf16.Decode(units), '\uFFFD') && (!strings.HasPrefix(run, `\\`) || anyMarker().MatchString(json)) {
			return true
		}
	}
	return false
}

// subjectOf returns where a value first breaks a schema, without indexes.
func subjectOf(err error) string {
	place, _, _ := strings.Cut(schema.Problems(err)[0], ": ")
	return withoutValues(place)
}

// seriousProblem matches the violations that no server can handle well without refusing, as it can by clamping or rounding a number.
var seriousProblem = lazy.Regexp(`missing|value must be|got (?:string|object|array|boolean), want|got number, want (?:object|array)`)

// acceptsInvalid finds a success for arguments that break the input schema.
func acceptsInvalid(a *answer) *violation {
	if !a.worked() {
		return nil
	}
	err := a.invalidity()
	if len(schema.Problems(err)) == 0 {
		return nil
	}
	problem := schema.Problems(err)[0]
	// Servers commonly take null for "not given", and some libraries call a member required although it has a default.
	if hasNull(a.args) || strings.Contains(problem, "missing") && a.tool.hasDefaultFor(problem) {
		return nil
	}
	unproven := !seriousProblem().MatchString(problem) || a.tool.effect == reads
	return &violation{problem: "accepts arguments that break its input schema", unproven: unproven, evidence: err.Error()}
}

func hasNull(json []byte) bool {
	return slices.ContainsFunc(chain.Leaves(gjson.ParseBytes(json), 1), func(leaf chain.Leaf) bool { return leaf.Value.Type == gjson.Null })
}

func (t *tool) hasDefaultFor(message string) bool {
	return slices.ContainsFunc(t.params[1:], func(p *param) bool {
		return p.required && strings.Contains(message, "'"+p.name+"'") && (p.schema.Has("default") || !p.schema.Has("type") && len(p.children) == 0 && !p.hasChoices())
	})
}

// checkingWords name tools whose answer is a verdict, which may rightly be that something is wrong.
var checkingWords = chain.NewVocabulary("validate validation check verify lint test diagnose health status exists has echo log")

// reportsErrorAsSuccess finds a failure that lacks isError. That always rests on its wording.
func reportsErrorAsSuccess(a *answer) *violation {
	if a.worked() || a.failure != nil || a.Error != nil || checkingWords.Any(first(a.tool.words, 1)) || a.tool.effect == reads && checkingWords.Any(a.tool.words) {
		return nil
	}
	// A tool that was asked for an error, or to store the word, is doing as it was told.
	if sent := strings.ToLower(string(a.args)); strings.Contains(sent, `:"error"`) || strings.Contains(sent, `:"fail`) {
		return nil
	}
	// "Not found" is a fair answer to a question, and to a request to delete.
	if isRemark := !a.data.Exists() && !errorOpening().MatchString(head(a.refusal)); isRemark && (a.tool.effect == reads || a.tool.effect == deletes) {
		return nil
	}
	// Messages that open with the same word come from one habit of the server's author.
	opening := strings.Join(first(chain.Words(withoutMarkers(head(a.refusal))), 1), "")
	return &violation{problem: "reports a failure without isError", cause: "failure " + opening, unproven: true, evidence: a.refusal}
}
