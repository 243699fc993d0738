package testkit

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
)

// Zipped returns a zip of files, given as a name and a text each.
func Zipped(namesAndTexts ...string) string {
	var out bytes.Buffer // which never fails
	w := zip.NewWriter(&out)
	for i := 0; i < len(namesAndTexts); i += 2 {
		file, _ := w.Create(namesAndTexts[i])
		_, _ = io.WriteString(file, namesAndTexts[i+1])
	}
	_ = w.Close()
	return out.String()
}

// Tarred returns a tar of files, given as a name and a text each.
func Tarred(namesAndTexts ...string) string {
	var out bytes.Buffer // which never fails
	w := tar.NewWriter(&out)
	for i := 0; i < len(namesAndTexts); i += 2 {
		_ = w.WriteHeader(&tar.Header{Name: namesAndTexts[i], Size: int64(len(namesAndTexts[i+1]))})
		_, _ = io.WriteString(w, namesAndTexts[i+1])
	}
	_ = w.Close()
	return out.String()
}
