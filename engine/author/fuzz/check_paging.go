package fuzz

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/author/chain"
	"mcpe2e/engine/text/lazy"
)

// planPaging makes a few things for a list to show, if it can, and pages through the list.
func (f *fuzzer) planPaging(r *template) *task {
	p := pagerOf(r.tool)
	if p == nil || !r.works || len(r.freshParams()) > 0 {
		return nil
	}
	var shown *view
	for _, writer := range f.templates {
		for _, v := range writer.views {
			if shown == nil && v.template.tool == r.tool && !slices.ContainsFunc(v.template.args, func(arg value) bool { return arg.form == placeholder && !arg.handle.inherited }) {
				shown = v
			}
		}
	}
	count := 5
	if p.size == nil {
		count = 12 // The server's own pages must be filled.
	}
	return &task{variants: 2, probe: func(t *trial, _ int) {
		have, whole, lister := created{}, pagesAgree{}, r
		for i := 0; shown != nil && i < count; i++ {
			if made := t.make(shown.of, have); made != nil {
				whole.expected, lister = append(whole.expected, writtenText{made.id, shown.shows[0]}), shown.template
			}
		}
		whole.list = idOf(t.make(lister, have))
		t.assert(testCase{property: whole, keepSteps: true})
	}}
}

// pagesAgree requires that the pages of a step's list neither skip nor repeat an item.
type pagesAgree struct {
	list     int
	expected []writtenText
}

func (c pagesAgree) violation(t *trial) *violation {
	a := t.answers[c.list]
	if !a.worked() {
		return nil
	}
	var markers []string
	for _, d := range c.expected {
		if v, written := d.value(t); written {
			markers = append(markers, t.marker(v.marker))
		}
	}
	p := pagerOf(a.tool)
	b := p.check(t.f.ctx, t.f.owner, a.args, markers)
	t.f.calls += p.calls
	t.f.checked[Paging] = t.f.checked[Paging] || p.turned
	return b
}

func (c pagesAgree) write(w *writer) {
	var markers []string
	for _, d := range c.expected {
		if v, written := d.value(w.trial); written && pagerOf(w.trial.step(c.list).tool()).size == nil {
			markers = append(markers, w.marker(v.marker))
		}
	}
	w.check(c.list, Paging, markers...)
}

// pager turns the pages of a list.
type pager struct {
	tool *tool
	// position is the cursor, the offset or the page's number. size is nil if the server decides it.
	position, size *param
	calls          int
	// turned is set once it has read a second page.
	turned bool
}

func pagerOf(t *tool) *pager {
	p := &pager{tool: t}
	for _, candidate := range t.params {
		switch {
		case candidate.isItem:
		case candidate.role == sizeRole && p.size == nil:
			p.size = candidate
		case candidate.role > sizeRole && (p.position == nil || candidate.role < p.position.role):
			p.position = candidate
		}
	}
	if p.position == nil {
		return nil
	}
	return p
}

// The sizes of the long page that is taken for the truth, and of the short ones that are compared with it.
const (
	longPage  = 12
	shortPage = 2
	mostPages = 20
)

// check compares short pages with one long page. For a list whose pages have one size, it looks for
// the expected markers instead. It returns nil if the list changes meanwhile.
func (p *pager) check(ctx context.Context, s *Session, args []byte, expected []string) *violation {
	if p.size == nil {
		paged, texts, ended := p.crawl(ctx, s, args, 0, allItems)
		found := filter(expected, func(marker string) bool { return strings.Contains(texts, marker) })
		switch {
		case !p.turned || paged == nil:
			return nil
		case len(slices.Compact(slices.Sorted(slices.Values(paged)))) < len(paged):
			return p.violation("repeats items from page to page", fmt.Sprintf("its pages hold %v", paged))
		case ended && len(found) > 0 && len(found) < len(expected):
			return p.violation("skips items between pages", fmt.Sprintf("its pages hold %d of the %d items that were just made", len(found), len(expected)))
		}
		return nil
	}
	low, high, _ := p.size.schema.Limits()
	long, short := int(min(longPage, high)), int(max(shortPage, low))
	whole := itemsOf(p.page(ctx, s, args, long, ""))
	paged, _, ended := p.crawl(ctx, s, args, short, len(whole))
	if len(whole) <= short || !p.turned || paged == nil || !slices.Equal(first(paged, short), whole[:short]) || !slices.Equal(whole, itemsOf(p.page(ctx, s, args, long, ""))) {
		return nil
	}
	evidence := fmt.Sprintf("one page of %d holds %v; pages of %d hold %v", long, whole, short, paged)
	for i, item := range whole {
		count := func(items []string) int { return len(filter(items, func(other string) bool { return other == item })) }
		passed := ended || slices.ContainsFunc(whole[i:], func(later string) bool { return slices.Contains(paged, later) })
		switch {
		case count(first(paged, len(whole))) > count(whole):
			return p.violation("repeats items from page to page", evidence)
		case count(paged) == 0 && passed:
			return p.violation("skips items between pages", evidence)
		}
	}
	return nil
}

func (p *pager) violation(problem, evidence string) *violation {
	return &violation{kind: Paging, tool: p.tool.name, problem: problem, evidence: evidence}
}

// crawl reads pages until it has enough items. It returns them with the text of all the pages, and
// whether the list ended. The items are nil if a page is refused.
func (p *pager) crawl(ctx context.Context, s *Session, args []byte, size, enough int) (items []string, texts string, ended bool) {
	position, start := "", p.start()
	if p.position.role == pageRole {
		position = strconv.Itoa(start)
	}
	var previous []string
	for number := 1; number <= mostPages; number++ {
		a := p.page(ctx, s, args, size, position)
		page := itemsOf(a)
		if !a.worked() {
			return nil, "", false
		}
		// Past the end, some servers send the last page again.
		if number > 2 && p.position.role != cursorRole && slices.Equal(page, previous) {
			return items, texts, true
		}
		items, texts, p.turned = append(items, page...), texts+string(a.Result), p.turned || number > 1
		next, more := nextPosition(a)
		switch {
		case !more || p.position.role == cursorRole && next == "" || len(page) == 0 || p.position.role != cursorRole && len(page) < max(size, len(previous)):
			return items, texts, true
		case len(items) >= enough:
			return items, texts, false
		case p.position.role == cursorRole:
			position = convert(gjson.Parse(next), p.position)
		case p.position.role == pageRole:
			position = strconv.Itoa(start + number)
		default:
			position = strconv.Itoa(start + len(items))
		}
		previous = page
	}
	return items, texts, false
}

// start returns the offset or the number of the first page.
func (p *pager) start() int {
	for _, keyword := range []string{"default", "minimum"} {
		if declared := p.position.schema.Get(keyword); declared.Type == gjson.Number && declared.Num >= 0 {
			return int(declared.Num)
		}
	}
	if p.position.role == pageRole {
		return 1
	}
	return 0
}

// page reads one page. position is JSON, or "" for the first page.
func (p *pager) page(ctx context.Context, s *Session, args []byte, size int, position string) *answer {
	if p.size != nil {
		args = withMember(args, strings.Split(p.size.path, "."), strconv.Itoa(size))
	}
	if position == "" && p.position.required && p.position.isNumber() {
		position = strconv.Itoa(p.start())
	}
	if position != "" {
		args = withMember(args, strings.Split(p.position.path, "."), position)
	}
	p.calls++
	return s.call(ctx, p.tool, args)
}

// withMember returns a JSON object with a member set, at any depth.
func withMember(object []byte, path []string, value string) []byte {
	if len(path) == 0 {
		return []byte(value)
	}
	members := map[string]json.RawMessage{}
	if bytes.HasPrefix(object, []byte("{")) {
		_ = json.Unmarshal(object, &members) // The run wrote it.
	}
	members[path[0]] = withMember(members[path[0]], path[1:], value)
	object, _ = json.Marshal(members)
	return object
}

// itemsOf names each item of a page: by its id or its marker, and otherwise by all that it holds.
func itemsOf(a *answer) (items []string) {
	if !a.worked() {
		return nil
	}
	if !a.data.Exists() {
		for line := range strings.Lines(a.text) {
			ids := filter(chain.TextLeaves(line, 1), func(leaf chain.Leaf) bool {
				return leaf.Key == "id" && !strings.HasPrefix(strings.TrimSpace(line), leaf.Value.Str+".")
			})
			if marker := anyMarker().FindString(line); marker != "" {
				items = append(items, marker)
			} else if len(ids) > 0 && !cursorInText().MatchString(line) {
				items = append(items, ids[0].Value.Str)
			}
		}
		return items
	}
	for _, item := range longestList(a.data, 3).Array() {
		name := item.Raw
		for key, member := range item.ForEach {
			if item.IsObject() && strings.EqualFold(strings.Trim(key.Str, "_"), "id") {
				name = member.String()
			}
		}
		items = append(items, name)
	}
	return items
}

// longestList returns the list with the most text in it, within so many levels of objects.
func longestList(value gjson.Result, depth int) (longest gjson.Result) {
	if value.IsArray() {
		return value
	}
	for _, member := range value.ForEach {
		if depth > 0 && value.IsObject() {
			if list := longestList(member, depth-1); len(list.Raw) > len(longest.Raw) {
				longest = list
			}
		}
	}
	return longest
}

var (
	cursorInText = lazy.Regexp(`(?i)(?:cursor|page[ _]?token)\W{1,4}([\w+/-]+=*)`)
	nextWords    = chain.NewVocabulary("next continuation end after")
)

// nextPosition returns the cursor in an answer as JSON, or "", and false if the answer says that it is the last page.
func nextPosition(a *answer) (next string, more bool) {
	if found := cursorInText().FindAllStringSubmatch(a.text, -1); found != nil && !a.data.Exists() {
		return strconv.Quote(found[len(found)-1][1]), true
	}
	more, isNext := true, false
	for _, leaf := range chain.Leaves(a.data, 0) {
		words, isPosition := chain.Words(leaf.Key), leaf.Value.Type == gjson.Number || leaf.Value.Str != "" && !strings.Contains(leaf.Value.Str, "://")
		switch {
		case leaf.Value.Type == gjson.False && (slices.Contains(words, "more") || slices.Contains(words, "next")):
			more = false
		case nextWords.Any(words) && !leaf.Value.IsBool():
			if next, isNext = "", true; isPosition {
				next = leaf.Value.Raw
			}
		case !isNext && isPosition && len(words) == 1 && cursorWords.Any(words):
			next = leaf.Value.Raw
		}
	}
	return next, more
}
