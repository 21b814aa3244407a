package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// The results of a correct server, with nearly every member that the specification has.
const (
	icons        = `"icons":[{"src":"https://example.com/a.png","mimeType":"image/png","sizes":["48x48"],"theme":"dark"}]`
	annotations  = `"annotations":{"audience":["user"],"priority":0.5,"lastModified":"2026-03-02T09:15:00Z"}`
	serverInfo   = `{"name":"fixture","version":"1","title":"Fixture","description":"Has one fault.","websiteUrl":"https://example.com",` + icons + `}`
	capabilities = `"capabilities":{"tools":{"listChanged":false},"prompts":{"listChanged":false},"resources":{"listChanged":false,"subscribe":false},"experimental":{"x":{}}},"instructions":"Call get."`
	cacheable    = `"ttlMs":0,"cacheScope":"private",`
	// answerEnd ends the text of the tool's answer, so that one can tell whether all of it reached a model.
	answerEnd = "END-OF-ANSWER"
	answer    = `{"total":3,"note":"` + answerEnd + `"}`

	// Clients call the first tool. Faults in a definition go into the second, so that a client may drop just that.
	tools = `"tools":[{"name":"get","description":"Gets.","inputSchema":{"type":"object","properties":{"query":{"type":"string","description":"A word."}}}},
		{"name":"other","title":"Other","description":"Does more.","_meta":{},` + icons + `,"execution":{"taskSupport":"forbidden"},
		"inputSchema":{"type":"object","properties":{"a":{"type":"string","description":"A word."}},"required":["a"]},
		"outputSchema":{"type":"object","properties":{"b":{"type":"string"}},"required":["b"]},
		"annotations":{"title":"Other","readOnlyHint":true,"destructiveHint":false,"idempotentHint":true,"openWorldHint":false}}]`
	prompts   = `"prompts":[{"name":"p","title":"P","description":"Asks.","arguments":[{"name":"a","description":"A word.","required":true}]}]`
	resources = `"resources":[{"uri":"test://r","name":"r","title":"R","description":"Holds.","mimeType":"text/plain","size":3,` + annotations + `}]`
	templates = `"resourceTemplates":[{"uriTemplate":"test://r/{id}","name":"t","description":"Holds.","mimeType":"text/plain"}]`
	pixel     = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
	blocks    = `{"type":"image","data":"` + pixel + `","mimeType":"image/png"},{"type":"resource_link","uri":"test://r","name":"r"},
		{"type":"resource","resource":{"uri":"test://r","mimeType":"text/plain","text":"abc"}}`
)

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// correctResults returns each method's result. With allBlocks, the tool's answer has every common type of block.
func correctResults(revision string, allBlocks bool) map[string]string {
	content := `{"type":"text","text":` + quote(answer) + `}`
	if allBlocks {
		content = `{"type":"text","text":` + quote(answer) + `,"_meta":{},` + annotations + `},` + blocks
	}
	results := map[string]string{
		"initialize": `"protocolVersion":"` + revision + `","serverInfo":` + serverInfo + `,` + capabilities,
		"tools/list": tools + `,"_meta":{}`, "prompts/list": prompts, "resources/list": resources, "resources/templates/list": templates,
		"tools/call": `"content":[` + content + `],"isError":false,"structuredContent":` + answer,
	}
	if revision == modern {
		delete(results, "initialize")
		results["server/discover"] = `"supportedVersions":["` + modern + `"],"_meta":{"io.modelcontextprotocol/serverInfo":` + serverInfo + `},` + capabilities
	}
	for method, members := range results {
		if revision == modern {
			members = map[bool]string{true: cacheable}[method != "tools/call"] + `"resultType":"complete",` + strings.Replace(members, `,"execution":{"taskSupport":"forbidden"}`, "", 1)
		}
		results[method] = gjson.Get("{"+members+"}", "@ugly").Raw
	}
	return results
}

// edit changes one value of a method's result. The path is separated by spaces, and a value of "" removes the member.
// With an empty path, the value replaces the result, or removes the method.
type edit struct{ method, path, value string }

// results returns the fixture's result for each method, in one era.
func (f *fixture) results(isModern bool) map[string]string {
	revision := cmp.Or(f.revision, legacy)
	if !isModern && revision == modern {
		revision = legacy
	}
	results := correctResults(revision, f.allBlocks)
	for _, e := range f.edits {
		if result, found := results[e.method]; found && (!f.dual || !isModern) {
			if results[e.method] = gjson.Get(set(result, strings.Fields(e.path), e.value), "@ugly").Raw; results[e.method] == "" {
				delete(results, e.method)
			}
		}
	}
	return results
}

// items counts those of the fixture's four lists.
func (f *fixture) items() (count int) {
	results := f.results(f.revision == modern)
	for _, method := range []string{"tools/list", "prompts/list", "resources/list", "resources/templates/list"} {
		for _, item := range gjson.Get(results[method], "[tools,prompts,resources,resourceTemplates].0").Array() {
			if item.IsObject() {
				count++
			}
		}
	}
	return count
}

// set returns a JSON document with the value at path replaced.
func set(document string, path []string, value string) string {
	if len(path) == 0 {
		return value
	}
	var parts []string
	if list := gjson.Parse(document); list.IsArray() {
		for i, item := range list.Array() {
			if strconv.Itoa(i) == path[0] {
				item.Raw = set(item.Raw, path[1:], value)
			}
			parts = append(parts, item.Raw)
		}
		return "[" + strings.Join(parts, ",") + "]"
	}
	members := gjson.Parse(document).Map()
	members[path[0]] = gjson.Result{Raw: set(members[path[0]].Raw, path[1:], value)}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if members[name].Raw != "" {
			parts = append(parts, quote(name)+":"+members[name].Raw)
		}
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// mutations returns a fixture for each way to break each member of each result: null, another type, and missing.
func mutations(revision string) (all []*fixture) {
	var visit func(method, path string, value gjson.Result, isMember bool)
	visit = func(method, path string, value gjson.Result, isMember bool) {
		if strings.HasPrefix(path, " tools 0") || strings.HasPrefix(path, " structuredContent ") || strings.Count(path, " ") > 5 ||
			revision == modern && strings.Contains(path, "Schema ") {
			return // These are the fixture's own, or part of a JSON Schema.
		}
		changes := map[string]string{"null": "null", "another type": "7"}
		if value.Type == gjson.Number || value.IsBool() {
			changes["another type"], changes["quoted"] = `"many"`, quote(value.Raw)
		}
		if isMember {
			changes["missing"] = ""
		}
		for _, how := range slices.Sorted(maps.Keys(changes)) {
			if path != "" {
				all = append(all, &fixture{
					name: revision + " " + method + path + ": " + how, revision: revision, allBlocks: method == "tools/call", isMutation: true,
					edits: []edit{{method, path, changes[how]}},
				})
			}
		}
		if value.Type == gjson.JSON {
			value.ForEach(func(key, inner gjson.Result) bool {
				visit(method, path+" "+key.String(), inner, value.IsObject())
				return true
			})
		}
	}
	results := correctResults(revision, true)
	for _, method := range slices.Sorted(maps.Keys(results)) {
		visit(method, "", gjson.Parse(results[method]), false)
	}
	return all
}
