package redisstore

import (
	"errors"
	"testing"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestSnapshotThatLosesItsLeaseFails(t *testing.T) {
	t.Parallel()
	server := testkit.StartRedis(t)
	s := open(t, "redis://"+server.Address, Options{Shards: 2})
	testkit.Must(t, errors.Join(put(t, s, 0, "old"), put(t, s, 1, "old")))
	before, _ := server.Do("dbsize").Int()
	err := s.Snapshot(t.Context(), store.Pass{Visit: func(_ store.Key, value []byte) error {
		if string(value) != "old" {
			t.Errorf("the snapshot has %q", value)
		}
		testkit.Must(t, put(t, s, 1, "newer"))
		server.Do("del", s.shards[1].lease) // as if it had expired
		return put(t, s, 1, "newest")
	}})
	wantError(t, err, "lost its hold")
	if after, _ := server.Do("dbsize").Int(); after != before {
		t.Errorf("%d keys have become %d", before, after)
	}
}
