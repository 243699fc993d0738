package redisstore

import (
	"crypto/rand"
	"testing"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/redisurl"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func tryOpen(t *testing.T, url string, options Options) (*Store, error) {
	where, err := redisurl.Parse(url)
	testkit.Must(t, err)
	s, err := Open(t.Context(), where, options)
	if err == nil {
		t.Cleanup(func() { _ = s.Close() }) // the test may have closed it
	}
	return s, err
}

func open(t *testing.T, url string, options Options) *Store {
	t.Helper()
	s, err := tryOpen(t, url, options)
	testkit.Must(t, err)
	return s
}

func conform(t *testing.T, url string, replicas int) {
	storetest.Run(t, func(t *testing.T) func() store.Store {
		options := Options{Prefix: DefaultPrefix + rand.Text(), Shards: 5, Replicas: replicas}
		return func() store.Store { return open(t, url, options) }
	})
}

func TestSingle(t *testing.T) {
	t.Parallel()
	conform(t, manualsUser(t, testkit.StartRedis(t)), 0)
}

func TestCluster(t *testing.T) {
	t.Parallel()
	var url string
	for _, node := range testkit.StartCluster(t, 1).Nodes {
		url = manualsUser(t, node)
	}
	conform(t, url, 1)
}
