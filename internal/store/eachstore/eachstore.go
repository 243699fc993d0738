// Package eachstore runs a feature's tests on every kind of store.
package eachstore

import (
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

// Run runs a test on an empty store of each kind.
func Run(t *testing.T, test func(t *testing.T, s store.Store)) {
	t.Run("pebble", func(t *testing.T) {
		s, err := pebblestore.Open("data", pebblestore.Options{FS: vfs.NewMem()})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = s.Close() }()
		test(t, s)
	})
	t.Run("shards", func(t *testing.T) { test(t, storetest.NewMemory(4)) })
}
