package report

import (
	"io"

	"mcpe2e/engine/report/page"
	"mcpe2e/engine/result"
)

// HTML writes one self-contained page, which loads nothing from the network.
func HTML(w io.Writer, run *result.Run) error {
	return page.Write(w, run)
}
