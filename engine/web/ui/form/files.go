package form

import (
	"cmp"
	"encoding/base64"
	"io"
	"mime/multipart"
	"slices"
	"strings"
)

// File is one that the user chose.
type File struct {
	Name    string
	Content []byte
}

// Attach adds uploads to the form's values. A page cannot fill in a file input, so a form that is
// drawn again offers each as a ticked checkbox, whose value holds the whole file.
func (f *Form) Attach(uploads map[string][]*multipart.FileHeader) error {
	for name, headers := range uploads {
		for _, header := range headers {
			upload, err := header.Open()
			if err != nil {
				return err
			}
			content, err := io.ReadAll(upload)
			if err := cmp.Or(err, upload.Close()); err != nil {
				return err
			}
			prefix := base64.RawURLEncoding.EncodeToString([]byte(header.Filename)) + "."
			others := slices.DeleteFunc(f.Values[name], func(value string) bool { return strings.HasPrefix(value, prefix) })
			f.Values[name] = append(others, prefix+base64.RawURLEncoding.EncodeToString(content))
		}
	}
	return nil
}

// Files returns the files of a field, whether they were chosen now or before.
func (f *Form) Files(name string) (files []File) {
	for _, value := range f.Values[name] {
		if file, ok := decodeFile(value); ok {
			files = append(files, file)
		}
	}
	return files
}

func decodeFile(value string) (File, bool) {
	encodedName, encodedContent, found := strings.Cut(value, ".")
	name, nameErr := base64.RawURLEncoding.DecodeString(encodedName)
	content, contentErr := base64.RawURLEncoding.DecodeString(encodedContent)
	return File{string(name), content}, found && nameErr == nil && contentErr == nil
}
