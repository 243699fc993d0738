package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/uniques-dev/uniques/internal/testkit"
)

func writeArchive(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "export")
	testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestEachFileOfAnArchiveIsAnInput(t *testing.T) {
	book := excelize.NewFile()
	testkit.Must(t, book.SetSheetCol("Sheet1", "A1", &[]string{"user", "c", "d"}))
	workbook, err := book.WriteToBuffer()
	testkit.Must(t, err)
	files := []string{"a.csv", "user,n\na,1\nb,2\n", "b.jsonl.gz", testkit.Gzipped(`{"user":"b"}`), "c.xlsx", workbook.String(), "README", "Our users.\n"}
	list := writeArchive(t, testkit.Zipped("one", "a\n", "two", "d\n"))
	for _, content := range []string{testkit.Zipped(files...), testkit.Gzipped(testkit.Tarred(files...))} {
		path := writeArchive(t, content)
		if got := countReply(t, "count", path, "--id", "user", "--entry", "*.*").Total.Uniques; got != 4 {
			t.Errorf("got %d uniques, want 4", got)
		}
		if got := countReply(t, "count", path, "--id", "user", "--entry", "*.*", "--not-in", list).Total.Uniques; got != 2 {
			t.Errorf("got %d uniques outside the list, want 2", got)
		}
		failure(t, "export/README: ", "count", path, "--id", "user")
		failure(t, "it has a.csv, b.jsonl.gz, c.xlsx, README", "dedup", path, "--entry", "*.tsv")
	}
}

func TestZipOfAPublicExport(t *testing.T) {
	plain := filepath.Join(testkit.PublicData(t), "online-retail-2010-12-01.csv")
	text, err := os.ReadFile(plain)
	testkit.Must(t, err)
	want := countReply(t, "count", plain, "--id", "CustomerID").Total
	got := countReply(t, "count", writeArchive(t, testkit.Zipped("retail.csv", string(text))), "--id", "CustomerID").Total
	if got.Uniques != want.Uniques || *got.Events != *want.Events {
		t.Errorf("got %d uniques in %d events, want %d in %d", got.Uniques, *got.Events, want.Uniques, *want.Events)
	}
}
