package kafka

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

// Whatever a message holds, the offset passes it and its neighbours count. It is counted whole or rejected,
// and the same with a schema's id before it.
func FuzzMessage(f *testing.F) {
	for _, seed := range []string{"", `{"id":7,"page":"/"}`, "{\"id\":1}\n{\"id\":", `[{"id":1},{"id":2}]`, "{\n\"id\": 1\n}", "\n0 2\n{}\n", "\x00\x00\x00\x00\x01\x02a"} {
		f.Add([]byte(seed), int64(-1))
	}
	f.Fuzz(func(t *testing.T, value []byte, millis int64) {
		got := consumeBetweenOthers(t, value, millis)
		var plain struct{ ID *uint32 }
		if json.Unmarshal(value, &plain) == nil && plain.ID != nil && bytes.Count(value, []byte(`"`)) == 2 && millis == -1 && got != (Summary{Accepted: 3}) {
			t.Errorf("a plain event: %+v", got)
		}
		if got.Accepted < 2 || got.Rejected > 1 || got.Rejected == 1 && got.Accepted != 2 || (got.Empty == 1) != (len(value) == 0) {
			t.Errorf("%+v", got)
		}
		if bytes.HasPrefix(value, []byte("{")) {
			if framed := consumeBetweenOthers(t, append([]byte("\x00\x00\x00\n{"), value...), millis); framed != got {
				t.Errorf("%+v, but with a schema's id %+v", got, framed)
			}
		}
	})
}

func consumeBetweenOthers(t *testing.T, value []byte, millis int64) Summary {
	w := newWorld(t, nil, storetest.NewMemory(1))
	s := &session{Consumer: &Consumer{API: w.client, Stream: "s", Topic: "t", RetryFor: time.Nanosecond, Log: slog.New(slog.DiscardHandler)}, owned: map[int32]*partition{0: {}}}
	_, err := s.send(t.Context(), []api.TopicStep{{From: -1}}, nil)
	w.must(err)
	w.must(s.count(t.Context(), []*kgo.Record{
		{Value: []byte(`{"id":"before"}`)}, {Offset: 1, Value: value, Timestamp: time.UnixMilli(millis)}, {Offset: 2, Value: []byte(`{"id":"after"}`)},
	}))
	offsets, err := s.storedOffsets(t.Context())
	w.must(err)
	reply, err := w.client.Count(t.Context(), "s", api.CountQuery{})
	w.must(err)
	if got := s.Summary(); len(offsets) != 1 || offsets[0].Offset != 3 || offsets[0].Rejected != got.Rejected || *reply.Total.Events != got.Accepted {
		t.Fatalf("the stream has %d events and the offsets %+v, after %+v", *reply.Total.Events, offsets, got)
	}
	return s.Summary()
}
