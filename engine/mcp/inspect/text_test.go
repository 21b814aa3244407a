package inspect

import (
	"testing"

	"github.com/tidwall/gjson"
)

func TestAToolShowsTheShapeOfItsArguments(t *testing.T) {
	got := toolHeading(gjson.Parse(`{"name":"add","inputSchema":{"required":["people"],"properties":{
		"people":{"type":"array","items":{"type":"object","required":["name"],"properties":{"name":{"type":"string"},"tags":{"type":"array","items":{"type":"string"}}}}},
		"mode":{"type":"string","enum":["fast","safe"]},"rest":{"type":"array"},"limit":{"$ref":"#/$defs/n"}},"$defs":{"n":{"type":"integer"}}}}`))
	if want := `add(people: [{name: string, tags?: [string]}], mode?: "fast"|"safe", rest?: array, limit?: integer)`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
