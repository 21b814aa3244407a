package data

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// orderSet is a set of the orders in which a date's fields may be written: bit i is orderNames[i].
type orderSet uint8

const anyOrder orderSet = 0b111

var (
	orderNames = []string{"dmy", "mdy", "ymd"}

	datePattern = lazy.Regexp(`(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?` +
		`(?:(\d{4})(\d\d)(\d\d)|(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., 年]+(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., 月]+(\d{1,4})[.日]?)` +
		`(?:(?:T|,? +)(\d\d?:\d\d.*))?$`)
	clockLayouts = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"}
	zoneLayouts  = []string{"", "Z07:00", "Z0700", "Z07"}
	clockMarks   = strings.NewReplacer(" ", "", "\u202f", "", "UTC", "Z", "GMT", "Z")
)

// writtenDate is a date's three fields as they stand in the cell, and the time after them.
type writtenDate struct {
	fields [3]string
	clock  string
}

func splitDate(text string) writtenDate {
	match := datePattern().FindStringSubmatch(text)
	if match == nil {
		return writtenDate{}
	}
	return writtenDate{[3]string{match[1] + match[4], match[2] + match[5], match[3] + match[6]}, match[7]}
}

// in gives the day as YYYY-MM-DD when the fields are read in this order, or "" if there is no such day.
func (d writtenDate) in(order string) string {
	field := func(name byte) string { return d.fields[strings.IndexByte(order, name)] }
	yearLayout := "2006"
	if len(field('y')) == 2 {
		yearLayout = "06"
	}
	day, err := time.Parse(yearLayout+" 1 2", field('y')+" "+monthNumber(field('m'))+" "+field('d'))
	if err != nil {
		return ""
	}
	return day.Format(time.DateOnly)
}

func monthNumber(field string) string {
	for month := time.January; month <= time.December && len(field) >= 3; month++ {
		if name := month.String(); strings.EqualFold(name[:min(len(field), len(name))], field) {
			return strconv.Itoa(int(month))
		}
	}
	return field
}

// orders gives the orders in which the fields make a day.
func (d writtenDate) orders() orderSet {
	var orders orderSet
	for i, order := range orderNames {
		if d.in(order) != "" {
			orders |= 1 << i
		}
	}
	return orders
}

// ownOrder gives the order of a date that shows it, by a full year in front or a month's name.
// Such a date says nothing of its neighbours.
func (d writtenDate) ownOrder() orderSet {
	switch {
	case !isDigits(d.fields[0]):
		return 0b010
	case len(d.fields[0]) == 4:
		return 0b100
	case !isDigits(d.fields[1]):
		return 0b001
	default:
		return 0
	}
}

// dateOrders gives the orders that fit a column's dates. A date that fits none of those which the
// rows above it left is passed over here, and refused when it is read.
func (t *Table) dateOrders(column int) orderSet {
	orders := anyOrder
	for _, row := range t.Rows {
		written := splitDate(strings.TrimSpace(row.Cells[column].Text))
		if written.ownOrder() != 0 {
			continue
		}
		if left := orders & written.orders(); left != 0 {
			orders = left
		}
		if orders&(orders-1) == 0 {
			break
		}
	}
	return orders
}

func (f format) date(text string) (string, *result.Failure) {
	written := splitDate(text)
	day, failure := f.day(written)
	if failure != nil {
		return "", failure
	}
	clock := readClock(written.clock)
	switch {
	case clock == "":
		return "", failAt(0, "has a time of day that cannot be read").WithHint("write it as 14:30, 14:30:00+01:00 or 2:30 PM")
	case f.kind == "datetime":
		return `"` + day + "T" + clock + `"`, nil
	case strings.TrimSuffix(clock, "Z") != "00:00:00":
		return "", failAt(0, "has a time of day").WithHint(`give the column the type "datetime" to keep it`)
	default:
		return `"` + day + `"`, nil
	}
}

func (f format) day(written writtenDate) (string, *result.Failure) {
	orders := written.ownOrder()
	if orders == 0 {
		orders = f.orders
	}
	var day, dayOrder string
	for i, order := range orderNames {
		if orders&(1<<i) == 0 {
			continue
		}
		switch other := written.in(order); {
		case day == "":
			day, dayOrder = other, order
		case other != "" && other != day:
			return "", failAt(0, "could be %s or %s", day, other).
				WithHint(fmt.Sprintf(`choose the order in types: "%s:%s" for %s, or "%s:%s" for %s`, f.kind, dayOrder, day, f.kind, order, other))
		}
	}
	switch {
	case day != "":
		return day, nil
	case written.orders() != 0:
		return "", failAt(0, "is not a date in this column's order, %s", dayOrder).WithHint("write every date of a column in one order, or as 2024-03-25")
	default:
		return "", failAt(0, "is not a date").WithHint("write it as 2024-03-25, 25/03/2024, 3/25/2024 or 25 Mar 2024. If it is a count of days, format the column as dates in the spreadsheet")
	}
}

// readClock gives a time of day in ISO 8601, with its zone if it has one, or "" if it is none.
func readClock(text string) string {
	if text == "" {
		return "00:00:00"
	}
	text = clockMarks.Replace(strings.ToUpper(text))
	for _, zone := range zoneLayouts {
		for _, layout := range clockLayouts {
			if clock, err := time.Parse(layout+zone, text); err == nil && zone == "" {
				return clock.Format("15:04:05.999999999")
			} else if err == nil {
				return clock.Format("15:04:05.999999999Z07:00")
			}
		}
	}
	return ""
}
