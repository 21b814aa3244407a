package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

const badgeLabel = "mcpe2e"

var badgeColors = map[view.Tone]string{view.Good: "14753c", view.Bad: "c22532", view.Warn: "8f5b00", view.Muted: "5c6776"}

// badgeOf gives a message that holds no text from the run, and its tone.
func badgeOf(run *result.Run) (message string, tone view.Tone) {
	counts, verdict := run.Summary, view.Verdict(run.Status)
	message = strings.ToLower(verdict.Text)
	switch ran := counts.Total - counts.Skipped; {
	case run.Status == result.Passed && counts.Passed == ran:
		message = view.Count(ran) + " passed"
	case run.Status == result.Passed:
		message = view.Count(counts.Passed) + " of " + view.Count(ran) + " passed"
	case run.Status == result.Failed && counts.Failed > 0:
		message = view.Count(counts.Failed) + " of " + view.Count(ran) + " failed"
	}
	return message, verdict.Tone
}

// Badge writes the verdict as an SVG image.
func Badge(w io.Writer, run *result.Run) error {
	message, tone := badgeOf(run)
	return DrawBadge(w, message, tone)
}

// DrawBadge writes a message of our own, which is not escaped, as an SVG image.
func DrawBadge(w io.Writer, message string, tone view.Tone) error {
	const letter, padding = 6.5, 12 // textLength fits any font to this width.
	left, right := letter*float64(len(badgeLabel)+1)+padding, letter*float64(len(message))+padding
	text := func(words string, x, width float64) string {
		return fmt.Sprintf(`<text x="%g" y="14" textLength="%g" lengthAdjust="spacingAndGlyphs">%s</text>`, x+padding/2, width-padding, words)
	}
	_, err := fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]g" height="20" role="img" aria-label="%[2]s">
<title>%[2]s</title>
<clipPath id="round"><rect width="%[1]g" height="20" rx="3"/></clipPath>
<g clip-path="url(#round)"><rect width="%[1]g" height="20" fill="#%[3]s"/><rect width="%[4]g" height="20" fill="#555"/></g>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">%[5]s</g>
</svg>
`, left+right, badgeLabel+": "+message, badgeColors[tone], left, text(badgeLabel, 0, left)+text(message, left, right))
	return err
}

// BadgeJSON writes the verdict as the endpoint badge of shields.io reads it.
func BadgeJSON(w io.Writer, run *result.Run) error {
	message, tone := badgeOf(run)
	return json.NewEncoder(w).Encode(struct {
		SchemaVersion int    `json:"schemaVersion"`
		Label         string `json:"label"`
		Message       string `json:"message"`
		Color         string `json:"color"`
	}{1, badgeLabel, message, badgeColors[tone]})
}
