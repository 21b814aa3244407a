package emit

import "strings"

// CaptionedEnd ends a script that stands for a file in another language. Its failures show a line's caption, or else no line.
const CaptionedEnd = "\n#\tcaptioned\n"

// captionMark cannot occur in a string or a comment that this package writes, since neither holds a tab.
const captionMark = "\t# "

// Captioned returns a line of code with the text that failures are to show in its place.
func Captioned(code, caption string) string { return code + "\t" + Comment(caption) }

// CaptionOf returns the caption of a line, or "".
func CaptionOf(line string) string {
	_, caption, _ := strings.Cut(line, captionMark)
	return caption
}
