package ui

import (
	"net/http"

	"mcpe2e/engine/result"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/ui/wording"
)

// checkFile answers the editor's script with the problems that the suite would have, if the form's text were saved.
func checkFile(v *visit) error {
	latest, err := v.latest(v.name())
	if err != nil {
		return err
	}
	typed := app.File{Path: v.Form.Line("path"), Text: v.Form.Text("text")}
	listing, err := v.App.Checker.Check(v.Context(), v.Actor, append(without(without(latest.Files, v.file()), typed.Path), typed))
	if err != nil {
		return err
	}
	var found app.Listing
	for _, problem := range listing.Problems {
		found.Problems = append(found.Problems, wording.Failure(problem, false))
	}
	return kernel.JSON(v.Call, http.StatusOK, found)
}

// problemsAfterSave compiles a suite if the page follows a save, so that a version that cannot run is never announced as a success.
func (v *visit) problemsAfterSave(files []app.File) ([]*result.Failure, error) {
	if !v.fresh() || v.Cookie(flashCookie) == "" || !v.Can(app.Editor) {
		return nil, nil
	}
	listing, err := v.App.Checker.Check(v.Context(), v.Actor, files)
	v.flashWarns = len(listing.Problems) > 0
	return listing.Problems, err
}
