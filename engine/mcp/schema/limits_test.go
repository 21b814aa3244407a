package schema

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func problemOf(schema, value string) string {
	compiled, err := Compile([]byte(schema))
	if err == nil {
		err = compiled.Validate([]byte(value))
	}
	return fmt.Sprint(err)
}

func TestVastNumbersAreRefusedOnlyWhereTheyWouldBeCompared(t *testing.T) {
	const refused, valid = "over 100,000 digits", "<nil>"
	for _, c := range []struct{ schema, value, want string }{
		{`{"uniqueItems":true}`, `[1e999999,2e999999]`, refused},
		{`{"not":{"uniqueItems":true}}`, `[{"a":1E-999999},2]`, refused},
		{`{"items":{"type":"integer"}}`, "[" + strings.Repeat("1e9999,", 20) + "1]", refused},
		{`{"enum":[1,2]}`, strings.Repeat("7", 200_000), refused},
		{`{"multipleOf":3}`, `1e99999999999999999999`, refused},
		{`{"maximum":1e999999}`, `1`, refused},
		{`{"type":"number"}`, `1e999999`, valid},
		{`{"type":"integer","minimum":1}`, strings.Repeat("7", 5000), valid},
		{`{"items":{"minimum":0}}`, "[" + strings.Repeat("1.7e308,5e-324,", 1000) + "1]", valid},
	} {
		if got := problemOf(c.schema, c.value); !strings.Contains(got, c.want) {
			t.Errorf("%s on %.40s: got %s, want %s", c.schema, c.value, got, c.want)
		}
	}
}

func TestAnExponentialSchemaTimesOut(t *testing.T) {
	defer func(usual time.Duration) { validationTimeout = usual }(validationTimeout)
	validationTimeout = 100 * time.Millisecond
	for _, dialect := range []string{"https://json-schema.org/draft/2020-12/schema", "http://json-schema.org/draft-07/schema#"} {
		const twice = `[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}]`
		got := problemOf(`{"$schema":"`+dialect+`","allOf":`+twice+`}`, strings.Repeat("[", 60)+strings.Repeat("]", 60))
		if want := "could not be checked: validation took over 100ms"; got != want {
			t.Errorf("%s: got %s, want %s", dialect, got, want)
		}
	}
}
