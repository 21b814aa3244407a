package ui

import (
	"cmp"
	"fmt"
	"mime"
	"path"
	"slices"
	"strings"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/textfile"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/kernel"
)

func fileRoutes() []kernel.Route {
	return []kernel.Route{
		get("/suites/{name}/file", app.Viewer, showFile),
		large(post("/suites/{name}/file", app.Editor, func(v *visit) error {
			if v.Form.Has("check") {
				return checkFile(v)
			}
			return saveFile(v)
		}, showFile)),
		get("/suites/{name}/download", app.Viewer, downloadFile),
		large(post("/suites/{name}/upload", app.Editor, uploadFiles, showSuite)),
		post("/suites/{name}/remove", app.Editor, func(v *visit) error {
			return v.done(v.amend(v.name(), view.Brief("Remove "+v.file(), longestMessage), func(in *app.SuiteInput) error {
				in.Files = without(in.Files, v.file())
				return nil
			}), "/suites/"+v.name(), "The file is removed. Earlier versions still hold it.")
		}, showSuite),
	}
}

// longestMessage bounds one that is made for a version.
const longestMessage = 150

// file is the path of the one that a page is about, or "" for a new one.
func (v *visit) file() string { return v.R.URL.Query().Get("file") }

func find(files []app.File, path string) (app.File, bool) {
	if i := slices.IndexFunc(files, func(file app.File) bool { return file.Path == path }); i >= 0 {
		return files[i], true
	}
	return app.File{}, false
}

func without(files []app.File, path string) []app.File {
	return slices.DeleteFunc(files, func(file app.File) bool { return file.Path == path })
}

func (v *visit) uploads() (files []app.File) {
	for _, file := range v.Form.Files("files") {
		files = append(files, app.FileOf(path.Join(v.Form.Line("folder"), file.Name), file.Content))
	}
	return files
}

func uploadFiles(v *visit) error {
	files := v.uploads()
	if len(files) == 0 {
		return fault.BadField("files", "choose the files to upload")
	}
	message := "Upload " + strings.Join(namesOf(files, func(file app.File) string { return file.Path }), ", ")
	return v.done(v.amend(v.name(), view.Brief(message, longestMessage), func(in *app.SuiteInput) error {
		for _, file := range files {
			in.Files = append(without(in.Files, file.Path), file)
		}
		return nil
	}), "/suites/"+v.name(), "Uploaded "+view.Plural(len(files), "file")+".")
}

func (v *visit) storedFile() (app.Snapshot, app.File, error) {
	snapshot, err := v.snapshot()
	file, found := find(snapshot.Files, v.file())
	if err == nil && !found && v.file() != "" && v.fresh() {
		err = fault.NotFound.Errorf("this version of the suite has no such file")
	}
	return snapshot, file, err
}

func downloadFile(v *visit) error {
	_, file, err := v.storedFile()
	if err != nil {
		return err
	}
	v.W.Header().Set("Content-Type", "application/octet-stream")
	v.W.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(file.Path)}))
	_, err = v.W.Write(file.Content())
	return err
}

type filePage struct {
	Suite, Path string
	// Old is set for a version that was asked for by number, which is only read.
	Old bool
	// Unshown says why the file cannot be on a page, if it cannot.
	Unshown string
	// Builder is the address at which the builder opens the file, or "".
	Builder string
	// IsScript is set for a Starlark file, or a new one.
	IsScript bool
	// Problems are those of the version that was just saved.
	Problems []*result.Failure
}

func showFile(v *visit) error {
	snapshot, file, err := v.storedFile()
	if err != nil {
		return err
	}
	data := filePage{Suite: v.name(), Path: v.file(), Old: v.R.URL.Query().Has("version"), Builder: builderLink(v.name(), file)}
	data.IsScript = data.Path == "" || path.Ext(data.Path) == ".star"
	if data.Problems, err = v.problemsAfterSave(snapshot.Files); err != nil {
		return err
	}
	if v.fresh() {
		text, err := textfile.Decode(file.Content())
		if err != nil {
			data.Unshown = fmt.Sprintf("Its %v. It is kept as it is, and a CSV file is read once its encoding is named.", err)
		} else if len(text) > longestShown {
			data.Unshown = "It is too large for a page."
		}
		v.Form.Set("text", string(textfile.WithLF(text)))
		v.Form.Set("path", file.Path)
		v.Form.SetCount("version", snapshot.Number)
	}
	return render(v, "file", cmp.Or(data.Path, "New file"), data)
}
