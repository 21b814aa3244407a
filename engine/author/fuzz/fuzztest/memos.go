package fuzztest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/tidwall/gjson"
)

type memo struct {
	owner, heading, words string
	lines                 []string
	starred               bool
}

// memos is a notebook that answers in plain text. Its ids are integers, which memos and folders both count from 1.
type memos struct {
	*Server
	byNumber map[int64]*memo
	last     int64
	// folders are there from the start, and no tool makes one.
	folders  map[int64]string
	shredded []string
}

// MemoFaults maps each fault of Memos to the finding that names it.
var MemoFaults = map[string]string{
	"empty_heading": "crash@jot", "half_emoji": "output_schema@memo_list", "lax_memo_star": "accepts_invalid@memo_star",
	"quiet_failure": "error_as_success@memo_append", "racing_lines": "lost_write@memo_append", "latin_1": "round_trip@jot",
	"showing_stars": "read_only@memo_wordcount", "offset_from_one": "paging@memo_list", "shredded_kept": "after_delete@memo_find",
	"open_to_all": "isolation@memo_append", "cancel": "cancel@memo_list",
}

// Memos returns a notebook with one of MemoFaults, or with none for "".
// The faults "exit", "exit_when_full" and "exit_later" end the process, and "stopped_clock" makes it deterministic.
func Memos(fault string) *Server {
	s := &memos{Server: &Server{fault: fault}, byNumber: map[int64]*memo{}, folders: map[int64]string{}}
	for n := range int64(40) {
		s.folders[n+1] = "Folder"
	}
	for _, heading := range []string{"Milk", "Dentist", "Tyres"} {
		s.last++
		s.byNumber[s.last] = &memo{owner: Owner, heading: heading, words: "Error: this is only what someone wrote"}
	}
	snapshot := func() string { return fmt.Sprint(s.byNumber[1], s.byNumber[2], s.byNumber[3], len(s.folders)) }
	atStart := snapshot()
	s.size = func() int { return len(s.byNumber) }
	s.damage = func() string {
		return map[bool]string{true: snapshot()}[snapshot() != atStart && fault != "showing_stars"]
	}

	const number = `"memo":{"type":"integer","description":"Which one."}`
	s.add("memo_list", `"skip":{"type":"integer","minimum":0},"count":{"type":"integer","minimum":1,"maximum":50}`, "", readOnly, s.list)
	s.add("jot", `"heading":{"type":"string"},"words":{"type":"string"}`, "heading", "", s.jot)
	s.add("memo_show", number, "memo", readOnly, s.on(s.show))
	s.add("memo_wordcount", number, "memo", readOnly, s.on(s.count))
	s.add("memo_find", `"phrase":{"type":"string"}`, "phrase", readOnly, s.find)
	s.add("memo_append", number+`,"sentence":{"type":"string"}`, "memo sentence", "", s.appendLine)
	s.add("memo_star", number+`,"state":{"enum":["on","off"]}`, "memo state", idempotent, s.on(func(m *memo, args gjson.Result) any {
		m.starred = args.Get("state").Str == "on"
		return "Done."
	}))
	s.add("memo_erase", number, "memo", "", s.on(func(m *memo, args gjson.Result) any {
		s.shredded = append(s.shredded[max(len(s.shredded)-9, 0):], fmt.Sprintf("#%d %s", args.Get("memo").Int(), m.heading))
		delete(s.byNumber, args.Get("memo").Int())
		return "Erased."
	}))
	s.add("folder_erase", `"id":{"type":"integer"}`, "id", "", func(_ string, args gjson.Result) any {
		delete(s.folders, args.Get("id").Int())
		return "Erased."
	})
	s.add("erase_everything", "", "", "", func(string, gjson.Result) any {
		clear(s.byNumber)
		return "Erased."
	})
	return s.Server
}

// on returns a tool that works on one of the user's memos.
func (s *memos) on(run func(*memo, gjson.Result) any) func(string, gjson.Result) any {
	return func(user string, args gjson.Result) any {
		if m := s.byNumber[args.Get("memo").Int()]; m != nil && m.owner == user {
			return run(m, args)
		}
		return refusal("There is no such memo.")
	}
}

func (s *memos) own(user string) (numbers []int64) {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.byNumber)), func(n int64) bool { return s.byNumber[n].owner != user })
}

func (s *memos) jot(user string, args gjson.Result) any {
	heading, words := strings.TrimSpace(args.Get("heading").Str), args.Get("words").Str
	switch {
	case s.fault == "exit" && heading == "constructor", s.fault == "exit_when_full" && s.last == 30:
		os.Exit(1)
	case s.fault == "exit_later":
		time.AfterFunc(200*time.Millisecond, func() {
			fmt.Fprintln(os.Stderr, "saving failed")
			os.Exit(len(words))
		})
	case s.fault == "empty_heading":
		_ = heading[0]
	case heading == "":
		return refusal("A memo needs a heading.")
	case s.fault == "latin_1":
		words = strings.Map(func(r rune) rune { return map[bool]rune{true: r, false: '?'}[r < 256] }, words)
	}
	s.last++
	s.byNumber[s.last] = &memo{owner: user, heading: heading, words: words}
	return fmt.Sprintf("Saved as memo %d. You have %d memos.", s.last, len(s.own(user)))
}

func (s *memos) show(m *memo, _ gjson.Result) any {
	now := time.Now().Format(time.TimeOnly)
	if s.fault == "stopped_clock" {
		now = "12:34:56"
	}
	return fmt.Sprintf("Heading: %s\nStarred: %t\nRead at %s\n\n%s\n%s", m.heading, m.starred, now, m.words, strings.Join(m.lines, "\n"))
}

func (s *memos) count(m *memo, _ gjson.Result) any {
	m.starred = m.starred || s.fault == "showing_stars"
	return fmt.Sprint(len(strings.Fields(m.words)), " words")
}

func (s *memos) appendLine(user string, args gjson.Result) any {
	m := s.byNumber[args.Get("memo").Int()]
	switch {
	case args.Get("sentence").Str == "" && s.fault == "quiet_failure":
		return "Failed to append: the sentence is empty."
	case m == nil || m.owner != user && s.fault != "open_to_all":
		return refusal("There is no such memo.")
	}
	lines := slices.Clone(m.lines)
	if s.fault == "racing_lines" {
		s.pause()
	}
	lines = append(lines, args.Get("sentence").Str)
	m.lines = lines
	return "Appended."
}

// list shows a preview of each heading.
func (s *memos) list(user string, args gjson.Result) any {
	const preview = 40
	numbers, skip, count := s.own(user), int(args.Get("skip").Int()), 10
	if args.Get("count").Exists() {
		count = int(args.Get("count").Int())
	}
	switch s.fault {
	case "offset_from_one":
		skip = max(skip-1, 0)
	case "cancel":
		s.pause()
	}
	numbers = numbers[min(skip, len(numbers)):]
	text := fmt.Sprintf("Memos from %d on:", skip)
	for _, n := range numbers[:min(count, len(numbers))] {
		heading := []rune(s.byNumber[n].heading)
		if units := utf16.Encode(heading); s.fault == "half_emoji" && len(units) > preview && units[preview-1]>>10 == 0xD800>>10 {
			return json.RawMessage(fmt.Sprintf(`"#%d \u%x"`, n, units[preview-1]))
		}
		text += fmt.Sprintf("\n#%d %s", n, strings.ReplaceAll(string(heading[:min(len(heading), preview)]), "\n", " "))
	}
	return text
}

// find shows the latest three matches only.
func (s *memos) find(user string, args gjson.Result) any {
	phrase := args.Get("phrase").Str
	var found []string
	for _, n := range s.own(user) {
		if m := s.byNumber[n]; strings.Contains(m.heading+m.words, phrase) {
			found = append(found, fmt.Sprintf("#%d %s", n, m.heading))
		}
	}
	for _, line := range s.shredded {
		if s.fault == "shredded_kept" && user == Owner && strings.Contains(line, phrase) {
			found = append(found, line)
		}
	}
	if len(found) == 0 {
		return "Nothing matches."
	}
	return strings.Join(found[max(len(found)-3, 0):], "\n")
}
