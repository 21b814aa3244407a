package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
)

// standardOutput is the name that sends a report there.
const standardOutput = "-"

// reportFormat is a flag that names a file to draw a run into.
type reportFormat struct {
	flag, usage string
	render      func(io.Writer, *result.Run) error
}

var reportFormats = []reportFormat{
	{"json", "the JSON report", report.JSON},
	{"html", "a self-contained HTML report", report.HTML},
	{"junit", "a JUnit XML report", report.JUnit},
	{"markdown", "a Markdown summary", report.Markdown},
	{"csv", "the time series of every load", report.SeriesCSV},
	{"badge", "the verdict as an SVG badge", report.Badge},
	{"badge-json", "the verdict as a shields.io endpoint", report.BadgeJSON},
}

// reportFlags are those of every command that shows a run.
type reportFlags struct {
	// paths holds the file for each of reportFormats, or "".
	paths           []string
	verbose, github bool
}

func (f *reportFlags) register(command *cobra.Command) {
	f.paths = make([]string, len(reportFormats))
	for i, format := range reportFormats {
		command.Flags().StringVar(&f.paths[i], format.flag, "", "write "+format.usage+" to this `FILE` (- for standard output)")
	}
	command.Flags().BoolVar(&f.github, "github", false, "annotate failures for GitHub Actions, and add to the job's summary")
	command.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "show every case on a line of its own")
}

// check is checkOutputs for the reports and some other outputs. It also spares a file of test data,
// since --csv is easily taken for the way to name one.
func (f *reportFlags) check(others ...string) error {
	for i, format := range reportFormats {
		if path := f.paths[i]; format.flag == "csv" && holdsOtherThan(path, report.SeriesHeader) {
			return result.Failf(result.KindConfig, "--csv writes the figures of loads, and would overwrite %s, which holds something else", path).
				WithHint("give it another file. Test data is named in the script, with csv.read")
		}
	}
	return checkOutputs(slices.Concat(f.paths, others))
}

// holdsOtherThan says that a file has content, and that it does not start with opening.
func holdsOtherThan(path, opening string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	content, err := os.ReadFile(path)
	return err == nil && !bytes.HasPrefix(content, []byte(opening))
}

// checkOutputs refuses, before the work, files that could not be written after it, or should not be.
func checkOutputs(paths []string) error {
	seen := map[string]bool{}
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case path == "":
			continue
		case seen[filepath.Clean(path)]:
			return fmt.Errorf("two outputs both go to %s", path)
		case path == standardOutput:
		case strings.HasPrefix(path, "--"):
			return fmt.Errorf("an output flag has no file name before %s", path)
		case strings.HasSuffix(path, ".star"), err == nil && info.IsDir():
			return fmt.Errorf("an output flag needs a file of its own, and %s is a script or a folder", path)
		case err != nil:
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return fmt.Errorf("cannot write %s: %w", path, err)
			}
		}
		seen[filepath.Clean(path)] = true
	}
	return nil
}

// consoleFile gives where the console goes: out of the way of any output that is standard output.
func consoleFile(outputs []string) *os.File {
	for _, path := range outputs {
		if path == standardOutput {
			return os.Stderr
		}
	}
	return os.Stdout
}

// write draws every report that was asked for, even where one cannot be written. Annotations go to console.
func (f *reportFlags) write(run *result.Run, console io.Writer) error {
	var errs []error
	for i, format := range reportFormats {
		var err error
		switch path := f.paths[i]; path {
		case "":
		case standardOutput:
			err = format.render(os.Stdout, run)
		default:
			err = host.Replace(path, func(w io.Writer) error { return format.render(w, run) })
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("--%s: %w", format.flag, err))
		}
	}
	if f.github {
		if err := errors.Join(report.GitHubAnnotations(console, run), addStepSummary(run)); err != nil {
			errs = append(errs, fmt.Errorf("--github: %w", err))
		}
	}
	return errors.Join(errs...)
}

// addStepSummary appends, since other commands of the step may have written there.
func addStepSummary(run *result.Run) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n")
	return errors.Join(err, report.Markdown(file, run), file.Close())
}

// conclude gives a run's exit code. A pass whose reports are missing is no verdict.
func conclude(run *result.Run, outputErr error) error {
	code := run.ExitCode()
	if outputErr != nil {
		printError(outputErr)
		if code == result.ExitPassed {
			code = result.ExitNoVerdict
		}
	}
	return exitCode(code)
}
