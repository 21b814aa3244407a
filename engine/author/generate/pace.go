package generate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
)

const (
	// A pause below shortestPause is a program's own overhead, and is left out. One past longestPause is someone who walked away.
	shortestPause, longestPause = 50 * time.Millisecond, time.Minute
	// A load lasts as long as its recording, within these bounds.
	shortestLoad, longestLoad = 30 * time.Second, 5 * time.Minute
)

// pace is how fast the recorded workflows came.
type pace struct {
	// from and to span the recorded calls. They are zero for the conversations of a run, which were no real traffic.
	from, to time.Time
}

func (p *pace) cover(from, to time.Time) {
	if p.from.IsZero() || from.Before(p.from) {
		p.from = from
	}
	if to.After(p.to) {
		p.to = to
	}
}

// meanPauses returns the pause before each call of a workflow, as the mean over all that it stands for.
func meanPauses(alike []*workflow) []time.Duration {
	pauses := make([]time.Duration, len(alike[0].calls))
	for _, w := range alike {
		for i := 1; i < len(pauses); i++ {
			pauses[i] += min(max(w.calls[i].pause, 0), longestPause) / time.Duration(len(alike))
		}
	}
	return pauses
}

// pauseBefore returns the statement that pauses before a call of a load, if it needs one.
func (w *workflow) pauseBefore(call int) []string {
	if call >= len(w.pauses) || w.pauses[call] < shortestPause {
		return nil
	}
	return []string{"sleep(" + rounded(w.pauses[call].Seconds()) + " * PAUSES)"}
}

// rounded writes x with three significant digits and no exponent.
func rounded(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// shape returns the variables and the keywords of a load that keeps the pace of so many recorded workflows.
func (p pace) shape(recorded int, workflows []*workflow) (variables string, keywords []string) {
	var longest time.Duration
	for _, w := range workflows {
		var paused time.Duration
		for i, pause := range w.pauses {
			if w.pauseBefore(i) != nil {
				paused += pause
			}
		}
		longest = max(longest, paused)
	}
	seconds := math.Ceil(longest.Seconds())
	variables, keywords = loadSize, slices.Clone(sizedBy)
	if !p.from.IsZero() {
		span := max(p.to.Sub(p.from), time.Second)
		variables = fmt.Sprintf(`# Sessions a second. The recording has %d in %v. With 0, each user starts again as soon as it has finished.
RATE = float(var("rate", %s))
USERS = int(var("users", 10 + int(RATE * %v)))
DURATION = var("duration", %q)
`, recorded, span.Round(time.Second), rounded(float64(recorded)/span.Seconds()), 2*seconds+5, min(max(span, shortestLoad), longestLoad).Round(time.Second))
		keywords = append(keywords, "rate = RATE or None")
	}
	if longest > 0 {
		variables += "\n# The recorded pauses between calls are multiplied by this.\nPAUSES = float(var(\"pauses\", 1))\n"
		keywords = append(keywords, fmt.Sprintf("graceful_stop = 30 + %v * PAUSES", seconds))
	}
	return variables, keywords
}
