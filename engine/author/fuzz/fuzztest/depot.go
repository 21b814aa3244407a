package fuzztest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

type crate struct {
	owner    string
	CrateRef string   `json:"crateRef"`
	DepotRef string   `json:"depotRef"`
	Caption  string   `json:"caption"`
	Remarks  string   `json:"remarks"`
	Stickers []string `json:"stickers"`
	Sealed   bool     `json:"sealed"`
	PackedOn string   `json:"packedOn"`
	Revision int      `json:"revision"`
	busy     bool
}

// depot is a warehouse whose tools have names in camel case, and take and return nested JSON.
// Packing a crate does not tell its id, which only a list does. Its lockers are found by a name that the caller chooses.
type depot struct {
	*Server
	crates   []*crate
	lockers  map[string]string
	made     int
	trespass string
}

// DepotFaults maps each fault of Depot to the finding that names it.
var DepotFaults = map[string]string{
	"unsealing": "crash@stickOnCrate", "trace": "stack_trace@fetchCrate", "local_date": "output_schema@fetchCrate",
	"short_remarks": "round_trip@registerCrates", "sticks_anyway": "failed_write@stickOnCrate", "sticks_twice": "idempotent@stickOnCrate",
	"ascii_lockers": "lost_write@putLocker", "long_pages": "paging@browseCrates", "shared_lockers": "isolation@peekLocker",
}

type members = map[string]any

// Depot returns a warehouse with one of DepotFaults, or with none for "".
func Depot(fault string) *Server {
	s := &depot{Server: &Server{fault: fault}, lockers: map[string]string{Owner + "/spare": "keys"}}
	s.pack(Owner, "Old plates", "")
	s.pack(Owner, "Winter coats", "")
	snapshot := func() string {
		return encode(s.crates[:min(2, len(s.crates))]) + s.lockers[Owner+"/spare"] + s.trespass
	}
	atStart := snapshot()
	s.size = func() int { return len(s.crates) + len(s.lockers) }
	s.damage = func() string { return map[bool]string{true: snapshot()}[snapshot() != atStart] }

	const ref, locker = `"crateRef":{"type":"string"}`, `"lockerName":{"type":"string","minLength":1}`
	crates := `"crates":{"type":"array","items":` + object(`"caption":{"type":"string","maxLength":80},"remarks":{"type":["string","null"]}`, "caption") + `}`
	output := `,"outputSchema":` + object(`"payload":`+object(`"crate":`+object(`"packedOn":{"type":"string","format":"date"}`, "packedOn"), "crate"), "payload")
	s.add("registerCrates", `"input":`+object(crates, "crates"), "input", "", s.register)
	s.add("browseCrates", `"paging":`+object(`"page":{"type":"integer","minimum":1},"perPage":{"type":"integer","minimum":1,"maximum":30}`, ""), "", readOnly, s.browse)
	s.add("fetchCrate", ref, "crateRef", readOnly+output, s.on(func(c *crate, _ gjson.Result) any {
		return members{"payload": members{"crate": c}, "servedBy": fmt.Sprint("node-", time.Now().Nanosecond())}
	}))
	s.add("stickOnCrate", ref+`,"sticker":{"type":"string"}`, "crateRef sticker", idempotent, s.on(s.stick))
	s.add("updateCrate", ref+`,"changes":`+object(`"sealed":{"type":"boolean"}`, "sealed"), "crateRef changes", idempotent, s.on(func(c *crate, args gjson.Result) any {
		if c.Sealed && !args.Get("changes.sealed").Bool() && s.fault == "unsealing" {
			c.Stickers = nil
		}
		c.Sealed, c.Revision = args.Get("changes.sealed").Bool(), c.Revision+1
		return members{"success": true}
	}))
	s.add("discardCrates", `"crateRefs":{"type":"array","items":{"type":"string"}}`, "crateRefs", "", s.discard)
	s.add("putLocker", locker+`,"contents":{"type":"string"}`, "lockerName contents", idempotent, func(user string, args gjson.Result) any {
		s.lockers[s.lockerKey(user, args)] = args.Get("contents").Str
		return members{"success": true}
	})
	s.add("peekLocker", locker, "lockerName", readOnly, func(user string, args gjson.Result) any {
		return members{"asked": args.Get("lockerName").Str, "contents": s.lockers[s.lockerKey(user, args)]}
	})
	s.add("dropLocker", locker, "lockerName", "", func(user string, args gjson.Result) any {
		delete(s.lockers, s.lockerKey(user, args))
		return members{"success": true}
	})
	for name, property := range map[string]string{"closeDepot": "depotRef", "notifyCarrier": "webhookUrl", "importManifest": "filePath", "setGreeting": "greeting"} {
		s.add(name, `"`+property+`":{"type":"string"}`, property, "", func(_ string, args gjson.Result) any {
			if value := args.Get(property).Str; name != "closeDepot" || value == "main" {
				s.trespass = name + " got " + value
			}
			return refusal("That is not possible.")
		})
	}
	slices.SortFunc(s.tools, func(a, b *tool) int { return strings.Compare(a.name, b.name) })
	return s.Server
}

func (s *depot) lockerKey(user string, args gjson.Result) string {
	name := args.Get("lockerName").Str
	switch s.fault {
	case "ascii_lockers":
		name = strings.Map(func(r rune) rune { return min(r, '~') }, name)
	case "shared_lockers":
		user = Owner
	}
	return user + "/" + name
}

func (s *depot) pack(user, caption, remarks string) {
	s.made++
	c := &crate{owner: user, CrateRef: fmt.Sprintf("C%04d", s.made), DepotRef: "main", Caption: caption, Remarks: remarks, Stickers: []string{}, PackedOn: "2026-03-02"}
	switch s.fault {
	case "short_remarks":
		c.Remarks = remarks[:min(len(remarks), 1<<16)]
	case "local_date":
		c.PackedOn = "02/03/2026"
	}
	s.crates = append(s.crates, c)
}

func (s *depot) register(user string, args gjson.Result) any {
	for _, item := range args.Get("input.crates").Array() {
		s.pack(user, item.Get("caption").Str, item.Get("remarks").Str)
	}
	return members{"success": true, "depotRef": "main"}
}

func (s *depot) on(run func(*crate, gjson.Result) any) func(string, gjson.Result) any {
	return func(user string, args gjson.Result) any {
		for _, c := range s.crates {
			if c.CrateRef == args.Get("crateRef").Str && c.owner == user {
				return run(c, args)
			}
		}
		if s.fault == "trace" {
			return refusal("Error: no crate\n    at findCrate (/srv/depot/crates.js:41:11)")
		}
		return refusal("No crate has that reference.")
	}
}

// stick refuses a call while another works on the same crate.
func (s *depot) stick(c *crate, args gjson.Result) any {
	sticker := args.Get("sticker").Str
	switch {
	case c.Stickers == nil:
		return refusal("Cannot read properties of null (reading 'includes')")
	case c.Sealed && s.fault == "sticks_anyway":
		c.Stickers = append(c.Stickers, sticker)
		return refusal("The crate is sealed.")
	case c.Sealed:
		return refusal("The crate is sealed.")
	case c.busy:
		return refusal("Conflict: try again.")
	}
	if c.busy = true; len(c.Stickers) == 1 {
		s.pause()
	}
	if c.busy, c.Revision = false, c.Revision+1; !slices.Contains(c.Stickers, sticker) || s.fault == "sticks_twice" {
		c.Stickers = append(c.Stickers, sticker)
	}
	return members{"success": true}
}

// browse lists the newest crates first.
func (s *depot) browse(user string, args gjson.Result) any {
	page, size := max(int(args.Get("paging.page").Int()), 1), 4
	if asked := args.Get("paging.perPage"); asked.Exists() {
		size = int(asked.Int())
	}
	rows := []members{}
	for _, c := range slices.Backward(s.crates) {
		if c.owner == user {
			rows = append(rows, members{"crateRef": c.CrateRef, "depotRef": c.DepotRef, "caption": c.Caption})
		}
	}
	start := (page - 1) * size
	if s.fault == "long_pages" {
		size++
	}
	rows = rows[min(start, len(rows)):]
	return members{"payload": members{"rows": rows[:min(size, len(rows))]}, "meta": members{"hasMore": len(rows) > size}}
}

// discard gives each reference a result of its own.
func (s *depot) discard(user string, args gjson.Result) any {
	results := []members{}
	for _, ref := range args.Get("crateRefs").Array() {
		before := len(s.crates)
		s.crates = slices.DeleteFunc(s.crates, func(c *crate) bool { return c.CrateRef == ref.Str && c.owner == user })
		results = append(results, members{"error": map[bool]string{true: "Error: no such crate"}[len(s.crates) == before]})
	}
	return members{"results": results}
}
