package sample

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// filled is the sample's keys and values, in the order of their kinds and sizes, which no incarnation changes.
type filled struct {
	values    []store.Change
	questions []Call
}

func newFilled(f *testing.F) (all filled) {
	s := storetest.NewMemory(1)
	all.questions = Fill(f, s)
	s.Each(func(key store.Key, value []byte) {
		all.values = append(all.values, store.Change{Key: key, Value: value})
	})
	slices.SortFunc(all.values, func(a, b store.Change) int {
		return cmp.Or(cmp.Compare(a.Value[0], b.Value[0]), len(a.Value)-len(b.Value))
	})
	return all
}

func (all filled) store(t *testing.T) store.Store {
	s := storetest.NewMemory(1)
	testkit.Must(t, s.Write(t.Context(), 0, &store.Write{Changes: all.values}))
	return s
}

// Whatever a value holds behind a good checksum, no decoder panics or hangs.
func FuzzStoredValues(f *testing.F) {
	all := newFilled(f)
	var byTag [][]store.Change
	for i, value := range all.values {
		if i == 0 || value.Value[0] != all.values[i-1].Value[0] {
			byTag = append(byTag, nil)
			f.Add(uint8(len(byTag)-1), uint16(0), uint16(1), uint8(1), []byte{0xff})
		}
		byTag[len(byTag)-1] = append(byTag[len(byTag)-1], value)
	}
	f.Fuzz(func(t *testing.T, tag uint8, which, at uint16, cut uint8, patch []byte) {
		values := byTag[int(tag)%len(byTag)]
		change := values[int(which)%len(values)]
		old := change.Value
		change.Value = nil
		err := store.EachFrame(change.Key, old, func(tag store.Tag, payload []byte) error {
			from := int(at) % (len(payload) + 1)
			change.Value = store.AppendFrame(change.Value, tag, slices.Concat(payload[:from], patch, payload[min(from+int(cut), len(payload)):]))
			return nil
		})
		if err != nil { // it has no frames
			change.Value = append(bytes.Clone(old[:1]), patch...)
		}
		s := all.store(t)
		testkit.Must(t, s.Write(t.Context(), 0, &store.Write{Changes: []store.Change{change}}))
		Ask(s, all.questions)
	})
}

// Whatever a caller sends, it is the caller's mistake and never the server's.
func FuzzRequests(f *testing.F) {
	all := newFilled(f)
	calls := slices.Clone(all.questions)
	for request, body := range map[string]string{
		"PUT /v1/lists/new?id=a&normalize=lower": "a,b\n1,2\n",
		"PUT /v1/channels/new":                   `{"once_per":"month","tz":"+08:00"}`,
		"PUT /v1/seen/new":                       `{"keep":"4w"}`,
		"PUT /v1/streams/new":                    `{"id":["a,b"],"by":["c"],"keep":{"day":"9d"}}`,
	} {
		calls = append(calls, Call{Request: request, Body: body})
	}
	for _, c := range all.questions {
		if path := strings.Split(c.Request, "/"); len(path) > 4 && path[2] == "decks" {
			calls = append(calls, Call{Request: "POST /v1/decks/" + path[3] + "/profiles", Body: `{"id":1,"lat":2,"lon":3,"tags":["a"]}`})
		} else if len(path) > 4 && path[2] == "streams" {
			calls = append(calls, Call{Request: "POST /v1/streams/" + path[3] + "/import", Body: `{"cells":[{"period":"2026-07-09","ids":["YQ=="],"bitmap":"YQ==","first_id":1}]}`},
				Call{Request: "POST /v1/streams/" + path[3] + "/topics/new", Body: "[{\"from\":-1,\"to\":{\"offset\":1}}]\n0 2\n{}\n"})
		}
	}
	slices.SortStableFunc(calls, func(a, b Call) int { return strings.Compare(a.Request, b.Request) })
	calls = slices.CompactFunc(calls, func(a, b Call) bool { return a.Request == b.Request })
	for i, c := range calls {
		_, query, _ := strings.Cut(c.Request, "?")
		f.Add(uint16(i), query, c.Body)
	}
	f.Fuzz(func(t *testing.T, which uint16, query, body string) {
		c := calls[int(which)%len(calls)]
		parameters, _ := url.ParseQuery(query) // what can be read of it will do
		path, _, _ := strings.Cut(c.Request, "?")
		c.Request, c.Body = path+"?"+parameters.Encode(), body
		if c = Ask(all.store(t), []Call{c})[0]; c.Status >= http.StatusInternalServerError {
			t.Errorf("%s: %d %s", c.Request, c.Status, c.Reply)
		}
	})
}
