// Package eachstore runs a feature's tests on every kind of store. It is apart from storetest because it imports
// the stores, whose own tests import that.
package eachstore

import (
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/store/redisstore"
	"github.com/uniques-dev/uniques/internal/store/redisurl"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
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
	t.Run("redis", func(t *testing.T) { test(t, Redis(t, "redis://"+testkit.Redis(t), redisstore.Options{Shards: 3})) })
}

// Redis opens a Redis store for the length of a test.
func Redis(t testing.TB, url string, options redisstore.Options) *redisstore.Store {
	t.Helper()
	where, err := redisurl.Parse(url)
	if err != nil {
		t.Fatal(err)
	}
	s, err := redisstore.Open(t.Context(), where, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() }) // the test may have closed it
	return s
}
