package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/engine/compat/matrix"
	"mcpe2e/engine/compat/site"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/text/jsonfile"
)

var matrixFormats = map[string]func(io.Writer, *matrix.Matrix) error{".json": jsonfile.Write[*matrix.Matrix], ".md": matrix.Markdown, ".csv": matrix.CSV, ".html": site.HTML}

func matrixFormat(path string) func(io.Writer, *matrix.Matrix) error {
	return matrixFormats[strings.ToLower(filepath.Ext(path))]
}

// matrixFlags name the files to draw a matrix into.
type matrixFlags struct {
	paths   []string
	trigger string
}

func (f *matrixFlags) register(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.paths, "matrix", nil, "write the matrix to this .json, .md, .csv or .html `FILE` (repeatable)")
	command.Flags().StringVar(&f.trigger, "trigger", "", "give this `REASON` for the run in the matrix (default: the CI system's event, or manual)")
}

func (f *matrixFlags) check(otherOutputs []string) error {
	for _, path := range f.paths {
		if matrixFormat(path) == nil {
			return fmt.Errorf("--matrix: %q does not end in .json, .md, .csv or .html", path)
		}
	}
	return run.CheckOutputs(slices.Concat(f.paths, otherOutputs))
}

func (f *matrixFlags) write(m *matrix.Matrix, masker *result.Masker) error {
	m.Metadata.Trigger = cmp.Or(f.trigger, os.Getenv("GITHUB_EVENT_NAME"), os.Getenv("CI_PIPELINE_SOURCE"), "manual")
	m.Metadata.Machine = fmt.Sprintf("%s/%s, %s", runtime.GOOS, runtime.GOARCH, view.Plural(runtime.NumCPU(), "core"))
	m = result.MaskAll(masker, m) // The run is masked already, but not what the registry adds.
	var errs []error
	for _, path := range f.paths {
		if err := host.Replace(path, func(w io.Writer) error { return matrixFormat(path)(w, m) }); err != nil {
			errs = append(errs, fmt.Errorf("--matrix %s: %w", path, err))
		}
	}
	return errors.Join(errs...)
}
