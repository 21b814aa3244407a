package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// annotationsShown is how many errors, and how many warnings, GitHub shows for one step.
const annotationsShown = 10

// The escapes that GitHub's runner undoes.
var (
	annotationMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHubAnnotations writes workflow commands that mark each failure on its line of the script.
// What did not fail the run, such as a flaky pass or a failure in quarantine, is a warning.
// Paths are made relative to workspace, the folder of the repository, as GitHub needs them. With "" they stay as in the run.
func GitHubAnnotations(workspace string, w io.Writer, run *result.Run) error {
	var out strings.Builder
	counts := map[string]int{}
	for _, test := range slices.Concat(runCases(run), run.Tests) {
		if !test.Broken() && !test.Flaky {
			continue
		}
		level := "warning"
		if view.Gating(test) && run.Status != result.Passed {
			level = "error"
		}
		if counts[level]++; counts[level] <= annotationsShown {
			out.WriteString(annotation(level, test, workspace))
		}
	}
	if more := max(counts["error"]-annotationsShown, 0) + max(counts["warning"]-annotationsShown, 0); more > 0 {
		fmt.Fprintf(&out, "::notice title=mcpe2e::Left out: %s. The JSON report has everything.\n", view.Plural(more, "annotation"))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// inWorkspace returns a path of the working directory relative to the workspace.
// It returns the path unchanged if there is no such file in the workspace.
func inWorkspace(workspace, path string) string {
	resolve := func(folder string) (string, error) {
		absolute, err := filepath.Abs(folder)
		if err != nil {
			return "", err
		}
		return filepath.EvalSymlinks(absolute)
	}
	root, rootErr := resolve(workspace)
	file, fileErr := resolve(path)
	relative, err := filepath.Rel(root, file)
	if workspace == "" || cmp.Or(rootErr, fileErr, err) != nil || !filepath.IsLocal(relative) {
		return path
	}
	return filepath.ToSlash(relative)
}

func annotation(level string, test *result.Test, workspace string) string {
	title := view.Brief(test.Label(), 150)
	for _, remark := range view.Remarks(test) {
		title += " (" + remark.Text + ")"
	}
	properties := "title=" + annotationProperty.Replace(title)
	var place result.Position
	if test.Error != nil && test.Error.File != "" {
		place = test.Error.Position
	} else if test.ID != "" { // A case that stands for the run has no file.
		place = result.Position{File: test.File, Line: test.Line}
	}
	if place.File != "" {
		properties += ",file=" + annotationProperty.Replace(view.Brief(inWorkspace(workspace, place.File), 500))
	}
	if place.Line > 0 {
		properties += fmt.Sprintf(",line=%d", place.Line)
	}
	message := result.Shorten(strings.TrimSuffix(view.Text(view.TestLines(test)), "\n"), view.FieldBytes)
	return noRunnerCommands.Replace("::" + level + " " + properties + "::" + annotationMessage.Replace(message) + "\n")
}
