package data

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"mcpe2e/engine/mcp/schema"
	"mcpe2e/engine/result"
)

// show spells a table as "a|b/1|2", with typed values in place of their text, or an error as
// "file:line: message (hint)".
func show(raw string, o Options) string {
	table, err := Read("t.csv", []byte(raw), o)
	if err != nil {
		return showError(err)
	}
	rows := []string{strings.Join(table.Columns, "|")}
	for _, row := range table.Rows {
		var values []string
		for _, cell := range row.Cells {
			values = append(values, cmp.Or(cell.JSON, cell.Text))
		}
		rows = append(rows, strings.Join(values, "|"))
	}
	return strings.Join(rows, "/")
}

func showError(err error) string {
	failure := result.AsFailure(err, "")
	return fmt.Sprintf("%s %s: %s (%s)", failure.Kind, failure.Position, failure.Message, failure.Hint)
}

// fits compares with want or, where want starts with a line number and a colon, checks that got is
// a data failure on that line which says the rest.
func fits(got, want string) bool {
	line, words, _ := strings.Cut(want, ": ")
	if !isDigits(line) {
		return got == want
	}
	return strings.HasPrefix(got, "data t.csv"+strings.TrimSuffix(":"+line, ":0")+": ") && strings.Contains(got, words)
}

var savedForms = []string{
	"sku,name,price\n00742,Café,34.5\n9,Mug,8\n",
	"\ufeffsku;name;price\r\n00742;Café;34,5\r\n9;Mug;8",
	"sku\tname\tprice\r00742\tCafé\t34.50\r9\tMug\t8\r",
	"sku|name|price\n00742|Café|$34.50\n9|Mug|8\n",
	"sep=;\nsku;name;price\n00742;Café;34,50 €\n9;Mug;8\n",
	"\n,,\nsku,name,price\n\n00742,Café,34.5\n,,\n  \n9,Mug,8\n\n",
	"Products\nsku,name,price\n00742,Café,34.5\n9,Mug,8\n",
	"Products,,\nExported,2024-01-05,\n,,\nsku,name,price\n00742,Café,34.5\n9,Mug,8\n",
	"Prices, spring\n\nsku;name;price\n00742;Café;34,5\n9;Mug;8,0\n",
	" sku , name,price \n00742 , \"Café\" ,\u00a034.5\n9,Mug,8\n",
	",sku,name,price,,\n,00742,Café,34.5,,\n,9,Mug,8\n",
	"sku,name,price\n00742,Café,34.5,\n9,Mug,8,\n",
}

func TestEverySavedFormReadsTheSame(t *testing.T) {
	for _, raw := range savedForms {
		if got := show(raw, Options{Types: map[string]string{" PRICE": "float"}}); got != "sku|name|price/00742|Café|34.5/9|Mug|8.0" {
			t.Errorf("%q: got %s", raw, got)
		}
	}
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct {
		raw  string
		o    Options
		want string
	}{
		{"a,b\n5\" pipe,\" x \"\n\"1,\n2\",\"\"\"\"\n", Options{}, "a|b/5\" pipe| x /1,\n2|\""},
		{"a\tb\tc\n\t\tx\n", Options{}, "a|b|c/||x"},
		{"\xff\xfea\x00\n\x00\xe9\x00", Options{}, "a/é"},
		{"a\ncaf\xe9\n", Options{}, "2: encoding ="},
		{"a\ncaf\xe9\n", Options{Encoding: "latin-1"}, "a/café"},
		{"a\ncaf\xe9\n", Options{Encoding: "utf-8"}, "2: encoding ="},
		{"a,b\n1,\"x\n2,y\n", Options{}, "2: does not end with one"},
		{"a,b\n1,\"x\n2,\"y\"\n", Options{}, "2: does not end with one"},
		{"a,b\n" + strings.Repeat("1,x\n", 200) + "2,\"y\n", Options{}, "202: does not end with one"},
		{"a,b\n\"x\ny\",1\n2\n", Options{}, "4: this row has 1 cell"},
		{"name,price\nKettle,34,5\nMug,8,25\n", Options{}, "2: this row has 3 cells"},
		{"a,b,c\nx,y,\nx,y,z,\nx,y,\n", Options{}, "3: this row has 4 cells"},
		{"a,b\nx,y\n\np,q,r\n", Options{}, "4: this row has 3 cells"},
		{"a,,c\n1,2,3\n", Options{}, "2: has no name"},
		{"a,A \n1,2\n", Options{}, "1: two columns"},
		{"a,b\n1,2\na,b\n", Options{}, "3: repeats the header"},
		{"00742,Kettle\n9,Mug\n", Options{}, "1: looks like a row"},
		{"sku,2024\nx,1\n", Options{HeaderRow: 1}, "sku|2024/x|1"},
		{"query\nkettle, blue\nmug\n", Options{}, `2: delimiter = ";"`},
		{"query\nkettle, blue\nmug\n", Options{Delimiter: ";"}, "query/kettle, blue/mug"},
		{"query\nkettle\na|b\nc;d\n", Options{}, "3: header_row = 1"},
		{"query\nkettle\na|b\nc;d\n", Options{HeaderRow: 1}, "query/kettle/a|b/c;d"},
		{"query\na|b\nc|d\nkettle\n", Options{Delimiter: ","}, "query/a|b/c|d/kettle"},
		{"name;price, net\nKettle;34,5\n", Options{}, "1: delimiter ="},
		{"Products\n\nname\nKettle\n", Options{}, "1: header_row = 3"},
		{"\"Best\" buys\n\nname\nKettle\n", Options{HeaderRow: 3}, "name/Kettle"},
		{"a\n\nb\n", Options{HeaderRow: 2}, "2: holds no column names"},
		{"a,b\n", Options{}, "a|b"},
		{" \n", Options{}, "0: empty"},
		{"a\n1\n", Options{Delimiter: ";;"}, "0: cannot separate"},
		{"price\n1\n", Options{Types: map[string]string{"prise": "int"}}, `1: did you mean "price"`},
		{"a,b\nx,1.5\ny,2\nTotal,3.5\n", Options{}, `4: totals = "skip"`},
		{"a;b;c\nx;k;1.200\nSumme:;;9\n", Options{}, "3: totals"},
		{"a;b;c\nx;k;1,5\ny;k;2\n;;3,5\n", Options{}, "4: totals"},
		{"a,b\n1,1.5\n2,2\nTotal,3.5\n", Options{Totals: "skip", Types: map[string]string{"a": "int"}}, "a|b/1|1.5/2|2"},
		{"a,b\nx,1\nTotal,1\n", Options{Totals: "keep"}, "a|b/x|1/Total|1"},
		{"a,b\nx,1\ny,2\nz,3\n", Options{Totals: "skip"}, "a|b/x|1/y|2/z|3"},
		{"op,a,b\nmax,4,5\nsum,1,2\n", Options{}, "op|a|b/max|4|5/sum|1|2"},
		{"query\nmug\ntotal\n", Options{}, "query/mug/total"},
		{"a\n1\n", Options{Totals: "drop"}, `0: want "skip" or "keep"`},
		{"a_b,ab\nx,1\n", Options{Types: map[string]string{"AB": "int"}}, "a_b|ab/x|1"},
		{"a_b,ab\nx,1\n", Options{Types: map[string]string{"a b": "int"}}, "1: no such column"},
		{"a\n1.234\n", Options{Types: map[string]string{"a": "int"}, Decimal: ","}, "a/1234"},
	} {
		if got := show(c.raw, c.o); !fits(got, c.want) {
			t.Errorf("%.60q: got %s, want %s", c.raw, got, c.want)
		}
	}
}

func TestTypes(t *testing.T) {
	for _, c := range []struct{ kind, cells, want string }{
		{"int", "007;-3;1 000;1'000;4.0;123456789012345678901", "7/-3/1000/1000/4/123456789012345678901"},
		{"int", "1,234;12,34,567", "1234/1234567"},
		{"int", "1;2.5", "3: not a whole number"},
		{"int", "1.23457E+12", "2: rounds long numbers"},
		{"float", "1.234", `2: decimal = ","`},
		{"float", "1.234;2.5;(3);1e-3;.5", "1.234/2.5/-3.0/1e-3/0.5"},
		{"float", "1.234;2,5;0,125", "1234.0/2.5/0.125"},
		{"float", "NaN", "2: not a number"},
		{"float", "1.2.3", "2: not a number"},
		{"float", "1e999", "2: too large"},
		{"bool", "TRUE;no;Falsch;1", "true/false/false/true"},
		{"bool", "maybe", "2: neither"},
		{"json", "[1, 2]", "[1,2]"},
		{"date", "2024/3/5;5 Mar 2024;March 5th, 2024;05-MAR-24;20240305;2024-03-05 00:00", strings.Repeat(`/"2024-03-05"`, 6)[1:]},
		{"date", "01/02/2024", `2: "date:mdy" for 2024-01-02`},
		{"date", "01/02/2024;13/02/2024", `"2024-02-01"/"2024-02-13"`},
		{"date", "13/02/2024;02/13/2024", "3: this column's order"},
		{"date:mdy", "01/02/24", `"2024-01-02"`},
		{"date", "2023-02-29", "2: not a date"},
		{"date", "2024-03-05 14:30", `2: "datetime"`},
		{"datetime:dmy", "5.3.2024 2:30 pm;2024-03-05T14:30:00.5+01:00", `"2024-03-05T14:30:00"/"2024-03-05T14:30:00.5+01:00"`},
		{"money", "1", "0: unknown type"},
	} {
		got := show("a\n"+strings.ReplaceAll(c.cells, ";", "\n"), Options{Delimiter: ";", Types: map[string]string{"a": c.kind}})
		if !fits(strings.TrimPrefix(got, "a/"), c.want) {
			t.Errorf("%s as %s: got %s, want %s", c.cells, c.kind, got, c.want)
		}
	}
}

func TestArguments(t *testing.T) {
	properties := schema.Properties([]byte(`{"required":["sku"],"properties":{"sku":{"type":"string"},"maxPrice":{"type":"number"},
		"qty":{"type":["integer","null"]},"gift":{"type":"boolean"},"tags":{"type":"array"},"id":{"type":["string","integer"]},"any":{}}}`))
	for raw, want := range map[string]string{
		"SKU;MaxPrice;qty;gift;tags;note\n00742;34,5;2;WAHR;[1, 2];x": `{"sku":"00742","maxPrice":34.5,"qty":2,"gift":true,"tags":[1,2]}`,
		"sku;qty;note\n;;x":           `{"sku":""}`,
		"sku;qty;id;any\nx;null;07;1": `{"sku":"x","qty":null,"id":"07","any":"1"}`,
		"sku;Max price\nx;7":          `{"sku":"x","maxPrice":7}`,
		"sku;id\nx;7":                 `{"sku":"x","id":7}`,
		"sku;qty\n\nx;many":           `3: "many" in the column "qty" is not a number`,
		"sku;maxPrice\nx;1.234":       "2: decimal =",
		"sku;tags\nx;{}":              "2: not a JSON array",
		"skus;qty\nx;1":               `1: rename the column "skus" to "sku"`,
	} {
		table, err := Read("t.csv", []byte(raw), Options{})
		if err != nil {
			t.Fatal(err)
		}
		arguments, err := table.Arguments(table.Rows[0], properties)
		got := string(arguments)
		if err != nil {
			got = showError(err)
		}
		if !fits(got, want) {
			t.Errorf("%q: got %s, want %s", raw, got, want)
		}
		if _, err := table.Arguments(table.Rows[0], []schema.Property{{Name: "other"}}); err == nil {
			t.Errorf("%q made a call from none of its columns", raw)
		}
	}
}

// FuzzHeader checks that a file which is read keeps every line below its header, and that naming
// the header that was found changes nothing.
func FuzzHeader(f *testing.F) {
	for _, raw := range savedForms {
		f.Add(raw, ";")
	}
	f.Fuzz(func(t *testing.T, raw, delimiter string) {
		for _, o := range []Options{{}, {Delimiter: delimiter}} {
			table, err := Read("t.csv", []byte(raw), o)
			if err != nil {
				continue
			}
			text, _ := decode([]byte(raw), "")
			kept := 0
			for _, row := range table.Rows {
				for _, cell := range row.Cells {
					kept += strings.Count(cell.Text, "7")
				}
			}
			found, _ := findLayout(text, o)
			below := strings.Count(source{text: text}.from(table.headerLine).text, "7") - strings.Count(strings.Join(table.Columns, ""), "7")
			if found.delimiter != '7' && kept != below {
				t.Errorf("kept %d of the %d sevens below the header", kept, below)
			}
			if named := show(raw, Options{Delimiter: string(found.delimiter), HeaderRow: table.headerLine}); named != show(raw, o) {
				t.Errorf("found %s, but named %s", show(raw, o), named)
			}
		}
	})
}

func BenchmarkRead100000Rows(b *testing.B) {
	raw := []byte("sku,name,price,qty\n" + strings.Repeat("00742,Blue Kettle,34.5,2\n", 100_000))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Read("t.csv", raw, Options{Types: map[string]string{"price": "float", "qty": "int"}}); err != nil {
			b.Fatal(err)
		}
	}
}
