package run

import (
	"context"
	"errors"
	"fmt"

	"mcpe2e/engine/report"
	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/loads"
	"mcpe2e/engine/run/runner"
)

// Program is what the runs and commands of one process share.
type Program struct {
	// Language and ReadTable come from the builtins, which the engine cannot import.
	Language  func() runner.Language
	ReadTable loads.TableReader
	// Masker hides secrets in all that the process prints or stores.
	Masker         *result.Masker
	Stdout, Stderr *Stream
}

// ExitCode is the error of work that has already printed all there is to say.
type ExitCode int

func (code ExitCode) Error() string { return fmt.Sprintf("exit code %d", int(code)) }

// Say prints a line of progress on standard error.
func (p *Program) Say(format string, args ...any) {
	fmt.Fprintln(p.Stderr, view.Printable(p.Masker.Mask(fmt.Sprintf(format, args...))))
}

// PrintError prints an error, with its position and hint.
func (p *Program) PrintError(err error) {
	text := "mcpe2e: " + err.Error()
	if failure, ok := errors.AsType[*result.Failure](err); ok {
		if failure.Line > 0 {
			text += "\n  at " + failure.String()
		}
		if failure.Hint != "" {
			text += "\n  hint: " + failure.Hint
		}
	}
	p.Say("%s", text)
}

// Fail prints what a server or the set-up did wrong, and returns the exit code that a test would have.
func (p *Program) Fail(ctx context.Context, err error) error {
	failure := result.MaskAll(p.Masker, result.AsFailure(err, result.KindConfig))
	fmt.Fprintln(p.Stderr, report.FailureText(failure, report.HasColor(p.Stderr)))
	switch {
	case ctx.Err() != nil:
		return ExitCode(result.ExitInterrupted)
	case failure.Kind.Status() == result.Failed:
		return ExitCode(result.ExitFailed)
	default:
		return ExitCode(result.ExitNoVerdict)
	}
}

// Conclude returns a run's exit code. A pass whose reports are missing is no verdict.
func (p *Program) Conclude(run *result.Run, outputErr error) error {
	code := run.ExitCode()
	if outputErr != nil {
		p.PrintError(outputErr)
		if code == result.ExitPassed {
			code = result.ExitNoVerdict
		}
	}
	return ExitCode(code)
}
