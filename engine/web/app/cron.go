package app

import (
	"slices"
	"strconv"
	"strings"

	"mcpe2e/engine/text/lazy"
)

var weekdays = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// untilSunday matches the weekday 7, and a range of weekdays that ends on a Sunday, with its start and its step.
var untilSunday = lazy.Regexp(`^(?:7|([0-7]|mon|tue|wed|thu|fri|sat)-(?:7|sun)|(sun)-7)(?:/([1-9]))?$`)

// withSundayAsZero rewrites a lower-case cron expression for the parser, whose weeks only begin on Sunday.
// Cron also lets them end on it: "5-7" becomes "5,6,0".
func withSundayAsZero(expression string) string {
	fields := strings.Fields(expression)
	if len(fields) != 5 {
		return expression
	}
	var days []string
	for item := range strings.SplitSeq(fields[4], ",") {
		match := untilSunday().FindStringSubmatch(item)
		if match == nil {
			days = append(days, item)
			continue
		}
		day := 7
		if start := match[1] + match[2]; len(start) == 1 {
			day = int(start[0] - '0')
		} else if start != "" {
			day = slices.Index(weekdays, start)
		}
		step, _ := strconv.Atoi(match[3]) // none is 0
		for ; day <= 7; day += max(step, 1) {
			days = append(days, strconv.Itoa(day%7))
		}
	}
	return strings.Join(append(fields[:4], strings.Join(days, ",")), " ")
}
