package wording

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/suggest"
)

var (
	stepField   = lazy.Regexp(`^step(\d+)\.data((?:` + subscript().String() + `)+)$`)
	subscript   = lazy.Regexp(`\[(?:"([^"\\]*)"|(-?\d+))\]`)
	missingPart = lazy.Regexp(`^key .* not in dict$|^(list )?index -?\d+ out of range`)
)

// missingField rewords the failure of an expression such as step1.data["items"][0], by which the builder's
// scripts used to read fields. Suites still hold those scripts. It leaves any other failure alone.
func missingField(failure *result.Failure) {
	read := stepField().FindStringSubmatch(view.SourceOf(failure.Position).Marked)
	if read == nil || failure.Kind != result.KindScript || !missingPart().MatchString(failure.Message) {
		return
	}
	// The failure has only the latest call's reply.
	var parent, value gjson.Result
	if failure.Call != nil && (failure.Step == "" || strings.HasPrefix(failure.Step, read[1]+" ")) {
		reply := gjson.Parse(failure.Call.Reply)
		value = gjson.Parse(cmp.Or(reply.Get("structuredContent").Raw, reply.Get("content.0.text").Str))
	}
	var path, name string
	for _, part := range subscript().FindAllStringSubmatch(read[2], -1) {
		if name = part[1]; part[2] == "" {
			path += "." + name
		} else {
			path += part[0]
		}
		parent, value = value, value.Get(gjson.Escape(name+part[2]))
	}
	message := fmt.Sprintf("step %s's answer has no field %s", read[1], strings.TrimPrefix(path, "."))
	if nearest := suggest.Nearest(name, slices.Sorted(maps.Keys(parent.Map()))); nearest != "" {
		message += "; did you mean " + nearest + "?"
	} else if strings.HasSuffix(failure.Message, "empty list") {
		message += "; the list is empty"
	}
	failure.Message, failure.Hint = message, ""
}
