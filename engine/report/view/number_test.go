package view

import "testing"

func TestNumbersAreWordedForPeople(t *testing.T) {
	for _, each := range []struct{ got, want string }{
		{Number(0), "0"},
		{Number(10), "10"},
		{Number(99.96), "100"},
		{Number(0.012345), "0.0123"},
		{Number(12345.6), "12,346"},
		{Percent(0), "0%"},
		{Percent(0.00001), "<0.01%"},
		{Percent(0.00641), "0.64%"},
		{Percent(0.99999), ">99.9%"},
		{Percent(1), "100%"},
		{Duration(0.25), "0.25ms"},
		{Duration(999.7), "1s"},
		{Duration(59_990), "1m"},
		{Duration(630_000), "10m30s"},
		{Duration(7_200_000), "2h"},
		{Latency(nil), "-"},
	} {
		if each.got != each.want {
			t.Errorf("got %q, want %q", each.got, each.want)
		}
	}
}
