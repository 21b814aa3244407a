package view

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// None stands for a figure with no samples.
const None = "-"

// Count gives "10,000".
func Count[N int | int64](n N) string {
	return humanize.Comma(int64(n))
}

// Plural gives "1 case" or "2 cases".
func Plural[N int | int64](n N, noun string) string { return Count(n) + " " + nounFor(n, noun) }

func nounFor[N int | int64](n N, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Number keeps three significant digits, and all those of the whole part.
func Number(value float64) string {
	if value == 0 || math.Abs(value) >= 100 {
		return Count(int64(math.Round(value)))
	}
	decimals := 2 - int(math.Floor(math.Log10(math.Abs(value))))
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(value, 'f', decimals, 64), "0"), ".")
}

// Percent words a share from 0 to 1. It never rounds a part to none or to all.
func Percent(share float64) string {
	text := Number(share * 100)
	if share < 0.01 {
		text = Number(math.Round(share*10_000) / 100)
	}
	switch {
	case share > 0 && share < 0.0001:
		return "<0.01%"
	case share < 1 && text == "100":
		return ">99.9%"
	}
	return text + "%"
}

// Duration words milliseconds in the unit that suits them.
func Duration(ms float64) string {
	switch {
	case ms < 999.5:
		return Number(ms) + "ms"
	case ms < 59_950:
		return Number(ms/1000) + "s"
	}
	return Clock(ms)
}

// Clock words milliseconds in whole seconds: "1m30s".
func Clock(ms float64) string {
	return wholeUnits.Replace((time.Duration(math.Round(ms/1000)) * time.Second).String())
}

var wholeUnits = strings.NewReplacer("h0m0s", "h", "m0s", "m")

// Latency is Duration for a figure that may have had no samples.
func Latency(ms *float64) string {
	if ms == nil {
		return None
	}
	return Duration(*ms)
}
