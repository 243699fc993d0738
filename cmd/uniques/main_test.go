package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"uniques": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script", Cmds: map[string]func(*testscript.TestScript, bool, []string){
		// put FILE TEXT writes a Go string, for bytes that a script cannot hold.
		"put": func(ts *testscript.TestScript, _ bool, args []string) {
			text, err := strconv.Unquote(`"` + strings.ReplaceAll(args[1], `"`, `\"`) + `"`)
			ts.Check(err)
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
		},
		// series FILE FORMAT N writes a line for each number below N.
		"series": func(ts *testscript.TestScript, _ bool, args []string) {
			n, err := strconv.Atoi(args[2])
			ts.Check(err)
			var text []byte
			for i := range n {
				text = fmt.Appendf(text, args[1]+"\n", i)
			}
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), text, 0o600))
		},
		// copydir FROM TO copies a folder of the module.
		"copydir": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(filepath.Join(testkit.Root(), args[0]))))
		},
		// fails CODE ARGS... wants that exit code, and nothing on standard output.
		"fails": func(ts *testscript.TestScript, _ bool, args []string) {
			err := ts.Exec("uniques", args[1:]...)
			if err == nil || err.Error() != "exit status "+args[0] || ts.ReadFile("stdout") != "" {
				ts.Fatalf("got %v, want exit status %s and no output", err, args[0])
			}
		},
	}})
}

// call runs a command in this process, and wants it to succeed.
func call(t testing.TB, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if code := run(t.Context(), args, strings.NewReader(""), &stdout, &stderr); code != 0 {
		t.Fatalf("%q: exit %d: %s", args, code, &stderr)
	}
	return stdout.String()
}

func countReply(t *testing.T, args ...string) (reply api.CountReply) {
	t.Helper()
	if err := json.Unmarshal([]byte(call(t, append(args, "--json")...)), &reply); err != nil {
		t.Fatal(err)
	}
	return reply
}

// publicFile is a public data file with its figures, whose events leave out the records with no id.
type publicFile struct {
	File            string
	Format          string
	IDField         string `json:"id_field"`
	ByField         string `json:"by_field"`
	Events, Uniques int64
	NoID            int64               `json:"records_without_id"`
	PerDay          map[string][2]int64 `json:"per_day_utc"`
	Top             [][3]any
	path            string
	id              []string
}

func publicFiles(t *testing.T) (files []publicFile) {
	dir := testkit.PublicData(t)
	text, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err == nil {
		err = json.Unmarshal(text, &files)
	}
	if err != nil || len(files) == 0 {
		t.Fatal(err)
	}
	for i := range files {
		f := &files[i]
		f.path = filepath.Join(dir, f.File)
		if strings.HasPrefix(f.File, "matomo") || strings.Contains(f.File, ".log") {
			f.ByField = "path"
		} else {
			f.id, f.ByField = []string{"--id", f.IDField}, strings.Fields(f.ByField)[0]
		}
	}
	return files
}

func TestPublicData(t *testing.T) {
	for _, f := range publicFiles(t) {
		t.Run(f.File, func(t *testing.T) {
			args := append([]string{"count", f.path}, f.id...)
			days := countReply(t, append(args, "--per", "day")...)
			if *days.Total.Events != f.Events+f.NoID || days.Total.Uniques != f.Uniques || days.NoID != f.NoID || days.Skipped != 0 {
				t.Errorf("total: %d events, %+v", *days.Total.Events, days)
			}
			for _, row := range days.Rows {
				if want := f.PerDay[row.Period]; row.Uniques != want[1] || *row.Events != want[0]+f.NoID {
					t.Errorf("%s: %d events, %d uniques; want %v", row.Period, *row.Events, row.Uniques, want)
				}
			}
			if strings.Contains(f.Format, "Big5") {
				args = append(args, "--encoding", "big5")
			}
			if f.NoID > 0 {
				args = append(args, "--where", f.IDField+"!=")
			}
			rows := countReply(t, append(args, "--by", f.ByField, "--top", "5")...).Rows
			for i, want := range f.Top {
				path := strings.TrimPrefix(want[0].(string), "https://www.example.com:443")
				if got := fmt.Sprintln(rows[i].By[f.ByField], *rows[i].Events, rows[i].Uniques); got != fmt.Sprintln(path, want[1], want[2]) {
					t.Errorf("row %d: %s, want %v", i, got, want)
				}
			}
		})
	}
}
