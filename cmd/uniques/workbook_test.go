package main

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/uniques-dev/uniques/internal/testkit"
)

// failure runs a command in this process, and wants exit code 1 with this message.
func failure(t *testing.T, message string, args ...string) {
	t.Helper()
	var output bytes.Buffer
	if code := run(t.Context(), args, strings.NewReader(""), &output, &output); code != 1 || !strings.Contains(output.String(), message) {
		t.Errorf("%q: exit %d: %s", args, code, &output)
	}
}

func TestWorkbook(t *testing.T) {
	dir := t.TempDir()
	path, book := filepath.Join(dir, "book.xlsx"), excelize.NewFile()
	day := time.Date(2026, 7, 1, 23, 59, 59, 0, time.UTC)
	for cell, row := range map[string][]any{
		"A1": {"phone", "note", "joined", "paid"},
		"A2": {13800138000, "a, \"b\"", day, true},
		"A4": {"+86 138 0013 8000", nil, day.Add(time.Second)},
		"A5": {1.3900139e10, 0.5, day.Add(time.Second)},
	} {
		testkit.Must(t, book.SetSheetRow("Sheet1", cell, &row))
	}
	scientific, err := book.NewStyle(&excelize.Style{NumFmt: 11})
	testkit.Must(t, err)
	testkit.Must(t, book.SetCellStyle("Sheet1", "A2", "A5", scientific))
	testkit.Must(t, book.SaveAs(path))

	want := "phone,note,joined,paid\n13800138000,\"a, \"\"b\"\"\",2026-07-01 23:59:59,true\n13900139000,0.5,2026-07-02,\n"
	if got := call(t, "dedup", path, "--id", "phone", "--normalize", "phone:CN"); got != want {
		t.Errorf("got %q", got)
	}
	if rows := countReply(t, "count", path, "--id", "phone", "--per", "day").Rows; len(rows) != 2 || rows[1].Uniques != 2 {
		t.Errorf("got %+v", rows)
	}
	audience := filepath.Join(dir, "audience.csv")
	testkit.Must(t, os.WriteFile(audience, []byte("phone\n139-0013-9000\n137 0013 7000\n"), 0o600))
	if got := call(t, "dedup", audience, "--id", "phone", "--normalize", "phone:CN", "--not-in", path); got != "phone\n137 0013 7000\n" {
		t.Errorf("got %q", got)
	}

	_, err = book.NewSheet("Cards")
	testkit.Must(t, err)
	testkit.Must(t, book.SetSheetCol("Cards", "A1", &[]any{"id", "1234567890123456789", 12, 1.23456789012345e18}))
	testkit.Must(t, book.SaveAs(path))
	if reply := countReply(t, "count", path, "--sheet", "cards"); reply.Total.Uniques != 2 || !strings.Contains(reply.Warnings[0], "book.xlsx:4: skipped: a spreadsheet has destroyed") {
		t.Errorf("got %+v", reply)
	}
	if reply := countReply(t, "count", "--id", "phone", path); len(reply.Warnings) != 1 || !strings.Contains(reply.Warnings[0], "--sheet") {
		t.Errorf("got %+v", reply)
	}
	failure(t, "the sheets are Sheet1, Cards", "count", path, "--sheet", "other")
	failure(t, "--sheet", "count", path, "--id", "id")
	failure(t, "half a list", "dedup", audience, "--not-in", path)
	failure(t, "cannot write .xlsx", "dedup", path, "-o", path)
	whole, _ := os.ReadFile(path)
	testkit.Must(t, os.WriteFile(path, whole[:len(whole)/2], 0o600))
	failure(t, "damaged or cut off", "count", path)
}

func TestWorkbookThatUnpacksTooFar(t *testing.T) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	part, err := w.Create("xl/workbook.xml")
	testkit.Must(t, err)
	_, err = part.Write(make([]byte, 20<<20))
	testkit.Must(t, err)
	testkit.Must(t, w.Close())
	path := filepath.Join(t.TempDir(), "bomb.xlsx")
	testkit.Must(t, os.WriteFile(path, archive.Bytes(), 0o600))
	failure(t, "unpacks past the limit", "count", path)
}
