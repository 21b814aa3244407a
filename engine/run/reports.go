package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"mcpe2e/engine/report"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/loads"
	"mcpe2e/engine/system/host"
)

// StandardOutput is the file name that sends an output there.
const StandardOutput = "-"

// Reports say how a run is shown.
type Reports struct {
	// Formats maps the name of each of report.Formats to its file. A missing or empty one is not written.
	Formats map[string]*string
	// Verbose shows every case on the console, and GitHub annotates failures for GitHub Actions.
	Verbose, GitHub bool
}

func (r Reports) path(format string) string { return *cmp.Or(r.Formats[format], new("")) }

// Paths returns the file of each format, or "".
func (r Reports) Paths() (paths []string) {
	for _, format := range report.Formats {
		paths = append(paths, r.path(format.Name))
	}
	return paths
}

// Check is CheckOutputs for the reports and some other outputs. It also refuses to overwrite a file of test data,
// since --csv is easily taken for the way to name one.
func (r Reports) Check(others ...string) error {
	if path := r.path("csv"); holdsOtherThan(path, report.SeriesHeader) {
		return result.Failf(result.KindConfig, "--csv writes the figures of loads, and would overwrite %s, which holds something else", path).
			WithHint("give it another file. Test data is named in the script, with csv.read")
	}
	return CheckOutputs(append(r.Paths(), others...))
}

// checkSamples refuses to overwrite a file of test data, which --samples could be taken to name.
func checkSamples(path string) error {
	if holdsOtherThan(path, loads.SamplesOpening) {
		return result.Failf(result.KindConfig, "--samples writes the calls of loads, and would overwrite %s, which holds something else", path).WithHint("give it another file")
	}
	return nil
}

// holdsOtherThan reports whether a file has content that does not start with opening.
func holdsOtherThan(path, opening string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(opening))))
	return err == nil && string(start) != opening
}

// CheckOutputs refuses, before the work, files that could not be written after it, or should not be.
func CheckOutputs(paths []string) error {
	seen := map[string]bool{}
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case path == "":
			continue
		case seen[filepath.Clean(path)]:
			return fmt.Errorf("two outputs both go to %s", path)
		case path == StandardOutput:
		case strings.HasPrefix(path, "--"):
			return fmt.Errorf("an output flag has no file name before %s", path)
		case strings.HasSuffix(path, ".star"), err == nil && info.IsDir():
			return fmt.Errorf("an output flag needs a file of its own, and %s is a script or a folder", path)
		case err != nil:
			if err := host.MakeFolder(filepath.Dir(path), 0o777); err != nil {
				return fmt.Errorf("cannot write %s: %w", path, err)
			}
		}
		seen[filepath.Clean(path)] = true
	}
	return nil
}

// Console returns where the console goes: out of the way of any output that is standard output.
func (p *Program) Console(outputs []string) *Stream {
	if slices.Contains(outputs, StandardOutput) {
		return p.Stderr
	}
	return p.Stdout
}

// Write renders every report that was asked for, even where one cannot be written. Annotations go to console.
func (r Reports) Write(run *result.Run, stdout, console io.Writer) error {
	var errs []error
	for _, format := range report.Formats {
		var err error
		switch path := r.path(format.Name); path {
		case "":
		case StandardOutput:
			err = format.Render(stdout, run)
		default:
			err = host.Replace(path, func(w io.Writer) error { return format.Render(w, run) })
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("--%s: %w", format.Name, err))
		}
	}
	if r.GitHub {
		if err := errors.Join(report.GitHubAnnotations(os.Getenv("GITHUB_WORKSPACE"), console, run), addStepSummary(run)); err != nil {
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

// ConsoleError returns why a console could not be written. A reader that has seen enough, as head has, is no error.
func ConsoleError(console *report.Console) error {
	if err := console.Err(); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

// finish waits for the reader of standard output, now that all else is done, and returns the run's exit code.
func (p *Pipeline) finish(ctx context.Context, run *result.Run, outputErr error) error {
	// As for ConsoleError, a reader may leave the console early, but not a report.
	if err := p.Stdout.Flush(ctx); !errors.Is(err, syscall.EPIPE) || p.Console(p.Output.Files()) != p.Stdout {
		outputErr = errors.Join(outputErr, err)
	}
	return p.Conclude(run, outputErr)
}
