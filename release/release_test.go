package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestNoticesCoverWhatIsLinked(t *testing.T) {
	text, err := notices(nil)
	testkit.Must(t, err)
	for name, want := range map[string]bool{"github.com/cockroachdb/pebble/v2 ": true, "github.com/spf13/cobra ": true, "github.com/chromedp/chromedp ": false} {
		if got := strings.Contains(string(text), "==== "+name); got != want {
			t.Errorf("%s: listed is %t", name, got)
		}
	}
}

func TestArchivesKeepContentAndMode(t *testing.T) {
	want := file{"top/uniques", 0o755, []byte("binary")}
	check := func(name string, mode fs.FileMode, r io.Reader) {
		if content, err := io.ReadAll(r); err != nil || name != want.name || mode != want.mode || !bytes.Equal(content, want.content) {
			t.Errorf("got %s %v %q, %v", name, mode, content, err)
		}
	}
	tarball, err := writeTarball([]file{want}, time.Unix(1e9, 0))
	testkit.Must(t, err)
	unzipped, err := gzip.NewReader(bytes.NewReader(tarball))
	testkit.Must(t, err)
	entries := tar.NewReader(unzipped)
	header, err := entries.Next()
	testkit.Must(t, err)
	check(header.Name, header.FileInfo().Mode(), entries)

	zipped, err := writeZip([]file{want}, time.Unix(1e9, 0))
	testkit.Must(t, err)
	archive, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	testkit.Must(t, err)
	entry, err := archive.File[0].Open()
	testkit.Must(t, err)
	check(archive.File[0].Name, archive.File[0].Mode(), entry)
}
