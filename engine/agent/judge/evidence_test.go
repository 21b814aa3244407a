package judge

import (
	"fmt"
	"strings"
	"testing"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/result"
)

func TestQuotes(t *testing.T) {
	const answer = "I didn’t find **the blue kettle**, but [the red one](https://shop.example/9) costs $34.50 –\nthe balance is -12."
	for _, c := range []struct {
		text, quote string
		good        bool
	}{
		{answer, "I didn't find the blue kettle", true},
		{answer, "but the red one costs $34.50 - the balance", true},
		{answer, "I didn't find ... costs $34.50…", true},
		{answer, `costs $34.50 –\nthe balance`, true},
		{answer, "$34.50", true},
		{`{"name":"caf\u00e9 au lait","n":[1,2]}`, `"Café au lait", "n": [1, 2]`, true},
		{"Yes.", "yes", true},
		{"[]", "[]", true},
		{"青いケトルは三千円です", "ケトルは三千円", true},
		{answer, "e", false},
		{answer, "the", false},
		{answer, "I … the … is", false},
		{answer, "**", false},
		{answer, "one costs $34", false},
		{answer, "one costs €34.50", false},
		{answer, "the balance is 12", false},
		{answer, "I did find the blue kettle", false},
		{answer, "costs $34.50 … the blue kettle", false},
	} {
		if err := (evidence{1, c.quote}).check(TraceOfText(c.text), "Does not call the tool get_account"); (err == nil) != c.good {
			t.Errorf("%q in %q: got %v", c.quote, c.text, err)
		}
	}
}

func TestOneGoodQuoteIsEnoughButNotOneOfThePrompt(t *testing.T) {
	mixed := strings.Replace(met, `"evidence":[`, `"evidence":[{"entry":3,"quote":"it is free today"},`, 1)
	if decided, err := rubric.read(mixed, trace); err != nil || len(decided[0].Evidence) != 1 {
		t.Errorf("got %v, %v", decided, err)
	}
	if _, err := rubric.read(verdictOf(Met, 1, "The price?"), trace); err == nil {
		t.Error("the user's own words were taken as evidence")
	}
}

func longTrace() Trace {
	var rows strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&rows, `{"name":"item%d","price":%d},`, i, 100000+i)
	}
	return Trace{{"tool_result", rows.String()}, {"answer", "The price of item3210 is 103,210."}}
}

func TestALongResultKeepsItsEndsAndWhatTheAnswerNames(t *testing.T) {
	const row = `{"name":"item3210","price":103210}`
	model := &inTurn{replies: []string{verdictOf(Met, 1, row)}}
	if _, err := rubric.Decide(t.Context(), model, longTrace(), 1); err != nil {
		t.Fatal(err)
	}
	read := model.asked[0].Messages[0].Text
	if !strings.Contains(read, "item0") || !strings.Contains(read, "item4999") || !strings.Contains(read, "bytes left out") || len(read) > 2*longestEntry {
		t.Errorf("the judge read %d bytes: %.300s", len(read), read)
	}
}

func TestUnknownAfterACutIsNoVerdict(t *testing.T) {
	unknown := verdictOf(Unknown, 0, "")
	if _, err := rubric.Decide(t.Context(), &inTurn{replies: []string{unknown}}, longTrace(), 1); err == nil || result.AsFailure(err, "").Kind != result.KindModel {
		t.Errorf("got %v", err)
	}
	for reply, trace := range map[string]Trace{unknown: trace, unmet: longTrace()} {
		if decision, err := rubric.Decide(t.Context(), &inTurn{replies: []string{reply}}, trace, 1); err != nil || rubric.Score(decision.Criteria).Passed {
			t.Errorf("got %v, %v", decision, err)
		}
	}
}

func TestTheJudgeIsToldOfToolsAndInstructions(t *testing.T) {
	got := TraceOf(&agent.Transcript{
		Instructions: "Amounts are in cents.",
		Tools: []agent.Tool{
			{Name: "pay", Definition: []byte(`{"description":"Pays.","inputSchema":{"type":"object"}}`)},
			{Name: "balance", Definition: []byte(`{"outputSchema":{"type":"object", "description":"In cents."},"description":"Reads it."}`)},
		},
		Steps: []agent.Step{{Calls: []agent.Call{{Tool: "balance", Sent: true}}}},
	})
	const tools = "balance: Reads it.\n  " + `{"outputSchema":{"description":"In cents.","type":"object"}}` + "\npay: Pays."
	if got[0] != (Entry{KindTools, tools}) || got[1] != (Entry{"system", "Amounts are in cents."}) {
		t.Errorf("got %q", got)
	}
}

func TestALongListOfToolsIsCutWithoutAWarning(t *testing.T) {
	others := strings.Repeat("other: Does something else.\n", 3000)
	long := Trace{{KindTools, others + "balance: In cents.\n" + others}, {"tool_call", "balance {}"}}
	if read := rubric.cut(long)[0].Text; long.TooLong() || len(read) > longestEntry+pieceSize || !strings.Contains(read, "balance: In cents.") {
		t.Errorf("TooLong is %t, and the judge reads %d bytes", long.TooLong(), len(read))
	}
}
