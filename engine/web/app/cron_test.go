package app

import (
	"strings"
	"testing"
	"time"
)

func TestCronTakesSevenForSunday(t *testing.T) {
	monday := time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)
	for days, want := range map[string]string{
		"7": "Sun Sun Sun", "0": "Sun Sun Sun", "6,7": "Sat Sun Sat", "5-7": "Fri Sat Sun", "SAT-SUN": "Sat Sun Sat", "7-7": "Sun Sun Sun",
		"1-7/3": "Mon Thu Sun", "2-7/3": "Tue Fri Tue", "0-7": "Mon Tue Wed", "sun-sun": "Sun Sun Sun", "*/7": "Sun Sun Sun",
	} {
		var got []string
		for _, next := range must(NextTimes("7 7 * * "+days, "UTC", monday, 3)) {
			got = append(got, next.Format("Mon"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", days, got, want)
		}
	}
	if _, err := NextTimes("0 0 * * 8", "UTC", monday, 1); err == nil {
		t.Error("the weekday 8 was accepted")
	}
}
