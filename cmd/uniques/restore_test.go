package main

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
)

func TestUnfinishedRestoreIsNotOpened(t *testing.T) {
	dir := t.TempDir()
	s, err := pebblestore.Open(dir, pebblestore.Options{})
	if err == nil {
		var w store.Write
		w.Add(store.Put, store.Key{Group: "restoring"}, []byte("a backup's checksum"))
		err = errors.Join(s.Write(t.Context(), 0, &w), s.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if code := run(t.Context(), []string{"stream", "create", "s", "--data", dir}, nil, &out, &out); code != 1 || !strings.Contains(out.String(), "has not finished") {
		t.Errorf("exit %d: %s", code, &out)
	}
}
