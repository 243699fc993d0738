package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// A fileCase is a small input of a kind that has gone wrong in other tools. Each has a
// folder in testdata/cases, with its files and this as case.json.
type fileCase struct {
	What string
	Args []string
	Want struct {
		Events, Uniques *int64
		Rows            []int64 // the uniques of each
		Stdout          *string
		Says            []string // a warning or a refusal must have one of these
		OrSays          []string `json:"or_says"` // one that has one of these makes up for all the rest
	}
}

func TestFileCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/cases/*/case.json")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			t.Chdir(filepath.Dir(path))
			text, err := os.ReadFile("case.json")
			testkit.Must(t, err)
			decoder := json.NewDecoder(bytes.NewReader(text))
			decoder.DisallowUnknownFields()
			var c fileCase
			testkit.Must(t, decoder.Decode(&c))
			c.check(t)
		})
	}
}

func (c fileCase) check(t *testing.T) {
	var stdout, stderr bytes.Buffer
	code := run(t.Context(), c.Args, strings.NewReader(""), &stdout, &stderr)
	t.Logf("%s\nexit %d: %s%s", c.What, code, &stdout, &stderr)
	// A file's name must not pass for a word of the message.
	said := stderr.String()
	files, err := os.ReadDir(".")
	testkit.Must(t, err)
	for _, file := range files {
		said = strings.ReplaceAll(said, file.Name(), "")
	}
	isSaid := func(word string) bool { return strings.Contains(strings.ToLower(said), strings.ToLower(word)) }
	want := c.Want
	if slices.ContainsFunc(want.OrSays, isSaid) {
		return
	}
	if want.Says != nil && !slices.ContainsFunc(want.Says, isSaid) {
		t.Errorf("says none of %q", want.Says)
	}
	if want.Stdout != nil && (code != 0 || stdout.String() != *want.Stdout) {
		t.Errorf("want the output %q", *want.Stdout)
	}
	if want.Events == nil && want.Uniques == nil && want.Rows == nil {
		return
	}
	var reply api.CountReply
	testkit.Must(t, json.Unmarshal(stdout.Bytes(), &reply))
	if want.Events != nil && *reply.Total.Events != *want.Events {
		t.Errorf("want %d events", *want.Events)
	}
	if want.Uniques != nil && reply.Total.Uniques != *want.Uniques {
		t.Errorf("want %d uniques", *want.Uniques)
	}
	if want.Rows != nil && !slices.EqualFunc(reply.Rows, want.Rows, func(row api.Row, uniques int64) bool { return row.Uniques == uniques }) {
		t.Errorf("want rows with the uniques %v", want.Rows)
	}
}
