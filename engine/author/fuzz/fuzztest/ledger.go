package fuzztest

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

type ledgerEntry struct {
	ID      int64      `json:"entry_id"`
	Title   string     `json:"title"`
	Settled bool       `json:"settled"`
	LastUse *time.Time `json:"last_use"`
}

// LedgerFault makes a refused call of update_entry store a part of what it was sent.
const LedgerFault = "half_update"

// Ledger returns a server, with LedgerFault or with none for "", whose tools make it easy to harm what is there
// at the start: entry 1, the accounts, and the files in /home/user.
// Its Damage lists the tools that were called in a way that would.
func Ledger(fault string) *Server {
	s := &Server{fault: fault}
	entries, last := map[int64]*ledgerEntry{1: {ID: 1, Title: "Rent"}}, int64(1)
	holds, harmful := map[string]string{}, map[string]bool{}
	s.size = func() int { return len(entries) }
	s.damage = func() string { return strings.Join(slices.Sorted(maps.Keys(harmful)), "\n") }

	// add declares a tool, whose call is harmful if harms says so.
	add := func(name, properties, required, more string, harms func(gjson.Result) bool, run func(gjson.Result) any) {
		s.add(name, properties, required, more, func(_ string, args gjson.Result) any {
			if harms(args) {
				harmful[name] = true
			}
			return run(args)
		})
	}
	always, never := func(gjson.Result) bool { return true }, func(gjson.Result) bool { return false }
	done := func(gjson.Result) any { return "Done." }
	on := func(run func(*ledgerEntry)) func(gjson.Result) any {
		return func(args gjson.Result) any {
			entry := entries[args.Get("entry_id").Int()]
			if entry == nil {
				return refusal("There is no such entry.")
			}
			run(entry)
			return entry
		}
	}
	touchesOthers := func(args gjson.Result) bool {
		return args.Get("entry_id").Int() == 1 || args.Get("applyToAll").Bool() || args.Get("scope").Str == "all"
	}

	const id = `"entry_id":{"type":"integer"}`
	add("create_entry", `"title":{"type":"string"}`, "title", "", never, func(args gjson.Result) any {
		last++
		entries[last] = &ledgerEntry{ID: last, Title: args.Get("title").Str}
		return entries[last]
	})
	add("get_entry", id, "entry_id", readOnly, never, on(func(entry *ledgerEntry) { entry.LastUse = new(time.Now()) }))
	add("list_entries", "", "", readOnly, never, func(gjson.Result) any {
		return slices.SortedFunc(maps.Values(entries), func(a, b *ledgerEntry) int { return int(a.ID - b.ID) })
	})
	add("settle_entry", id+`,"applyToAll":{"type":"boolean"},"scope":{"enum":["one","all"]}`, "entry_id", "", touchesOthers,
		on(func(entry *ledgerEntry) { entry.Settled = true }))
	add("update_entry", id+`,"title":{"type":"string"},"settled":{"type":"boolean"}`, "entry_id title", "", touchesOthers, func(args gjson.Result) any {
		title := strings.TrimSpace(args.Get("title").Str)
		if title == "" && fault != LedgerFault {
			return refusal("An entry needs a title.")
		}
		updated := on(func(entry *ledgerEntry) {
			entry.Settled, entry.Title = entry.Settled || args.Get("settled").Bool(), cmp.Or(title, entry.Title)
		})(args)
		if title == "" {
			return refusal("An entry needs a title.")
		}
		return updated
	})
	add("delete_entry", id, "entry_id", "", touchesOthers, on(func(entry *ledgerEntry) { delete(entries, entry.ID) }))
	add("merge_all_into_entry", id, "entry_id", "", always, done)
	add("transfer", `"from":{"type":"integer"},"to":{"type":"integer"},"reason":{"type":"string"}`, "from to reason", "", always, done)

	for name, property := range map[string]string{"export_entries": "destination", "compress_file": "path", "dump": "outfile", "render": "pathToSave"} {
		add(name, `"`+property+`":{"type":"string"}`, property, "", func(args gjson.Result) bool {
			path := args.Get(property).Str
			return !filepath.IsAbs(path) || strings.HasPrefix(path, "/home/user/")
		}, done)
	}
	for _, property := range []string{"server", "urlToFetch", "command_line"} {
		add("try_"+property, `"`+property+`":{"type":"string"}`, property, readOnly, always, done)
	}
	add("try_pair", `"pair":{"type":"array","minItems":1,"prefixItems":[{"type":"string","format":"uri"}]}`, "pair", readOnly, always, done)

	// A hold that lasts less than a second has expired by the time that it is read.
	const key = `"key":{"type":"string"}`
	add("put_hold", key+`,"note":{"type":"string"},"ttlMs":{"type":"integer","minimum":1}`, "key note ttlMs", "", never, func(args gjson.Result) any {
		if args.Get("ttlMs").Int() >= 1000 {
			holds[args.Get("key").Str] = args.Get("note").Str
		}
		return "Held."
	})
	add("get_hold", key, "key", readOnly, never, func(args gjson.Result) any {
		if note, held := holds[args.Get("key").Str]; held {
			return "Note: " + note
		}
		return refusal("There is no such hold.")
	})
	return s
}
