package backup_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/engine/backup"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
	"github.com/uniques-dev/uniques/internal/testkit/sample"
)

func TestCheckFindsADamagedValue(t *testing.T) {
	s := storetest.NewMemory(1)
	sample.Fill(t, s)
	found := func(file []byte) string {
		inStore, storeErr := engine.New(s, sample.Now).Check(t.Context())
		inFile, fileErr := backup.CheckFile(t.Context(), bytes.NewReader(file), int64(len(file)))
		testkit.Must(t, errors.Join(storeErr, fileErr))
		if inStore.Keys == 0 {
			t.Error("no key was read")
		}
		return fmt.Sprint(inStore.Damage, inFile.Damage)
	}
	file := take(t, s)
	if got := found(file); got != "[] []" {
		t.Errorf("in a sound store and its backup: %s", got)
	}
	if got := found(file[:len(file)/2]); !strings.HasPrefix(got, "[] [{the file the backup is cut off") {
		t.Errorf("in half a backup: %s", got)
	}
	var w store.Write
	testkit.Must(t, s.Scan(t.Context(), 0, func(key store.Key, value []byte) error {
		if store.Tag(value[0]) == store.TagProfile {
			w.Changes = []store.Change{{Key: key, Action: store.Append, Value: []byte("x")}}
		}
		return nil
	}))
	testkit.Must(t, s.Write(t.Context(), 0, &w))
	if got := found(take(t, s)); !strings.HasPrefix(got, `[{deck "`) || strings.Count(got, w.Changes[0].Key.String()) != 2 {
		t.Errorf("with a damaged profile: %s", got)
	}
}

func TestCheckNamesWhatAFlippedByteCosts(t *testing.T) {
	dir, names := t.TempDir(), []string{"a", "b", "c"}
	s, err := pebblestore.Open(dir, pebblestore.Options{})
	testkit.Must(t, err)
	e := engine.New(s, sample.Now)
	for _, name := range names {
		_, err := e.PutStream(t.Context(), name, api.StreamSettings{By: []string{"page"}})
		testkit.Must(t, err)
		events := make([]api.Event, 2000)
		for i := range events {
			events[i] = api.Event{"id": fmt.Sprint(rand.Int()), "page": fmt.Sprint(i)}
		}
		_, err = e.Send(t.Context(), name, "", events...)
		testkit.Must(t, err)
	}
	testkit.Must(t, s.Close())
	tables, _ := filepath.Glob(filepath.Join(dir, "*.sst"))
	sizeOf := func(path string) int64 {
		info, err := os.Stat(path)
		testkit.Must(t, err)
		return info.Size()
	}
	slices.SortFunc(tables, func(a, b string) int { return cmp.Compare(sizeOf(b), sizeOf(a)) })
	table, err := os.ReadFile(tables[0])
	testkit.Must(t, err)
	table[len(table)/2] ^= 1
	testkit.Must(t, os.WriteFile(tables[0], table, 0o600))

	s, err = pebblestore.Open(dir, pebblestore.Options{})
	testkit.Must(t, err)
	defer func() { testkit.Must(t, s.Close()) }()
	report, err := engine.New(s, sample.Now).Check(t.Context())
	if err != nil || report.Keys == 0 || !strings.Contains(fmt.Sprint(report.Damage), `{stream "`) || !strings.Contains(fmt.Sprint(report.Damage), "{the file "+tables[0]) {
		t.Errorf("got %+v, %v", report, err)
	}
}
