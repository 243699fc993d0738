package list_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func members(w *enginetest.World, name string) (all []string) {
	for cursor := new(""); cursor != nil; {
		page := enginetest.Must(w.ListMembers(w.Ctx, name, api.Page{Limit: 1500, Cursor: *cursor}))
		all, cursor = append(all, page.IDs...), page.Cursor
	}
	slices.Sort(all)
	return all
}

func TestAgainstAMap(t *testing.T) {
	enginetest.OnEachAndFaulty(t, func(w *enginetest.World) {
		random, want := rand.New(rand.NewPCG(3, 3)), map[string]bool{}
		for step := range 24 {
			ids := make([]string, []int{0, 5, 1500, 4000}[random.IntN(4)])
			for i := range ids {
				if ids[i] = fmt.Sprint(random.IntN(9000) * 4001); i%20 == 0 {
					ids[i] = enginetest.ID(random.IntN(500))
				}
			}
			key, u := fmt.Sprint(step), api.Upload{NoHeader: true}
			call := func() (api.UploadReply, error) { return w.AddToList(w.Ctx, "l", key, enginetest.Lines(ids...), u) }
			if step%8 == 0 {
				clear(want)
				call = func() (api.UploadReply, error) { return w.PutList(w.Ctx, "l", enginetest.Lines(ids...), u) }
			}
			for _, id := range ids {
				if want[id] = true; step%2 == 1 {
					delete(want, id)
				}
			}
			if step%2 == 1 {
				call = func() (api.UploadReply, error) {
					return w.RemoveFromList(w.Ctx, "l", key, enginetest.Lines(ids...), u)
				}
			}
			enginetest.Is(w, enginetest.Persist(call).Size, fmt.Sprint(len(want)))
			w.Wait(time.Hour)
			_ = w.Engine.Tidy(w.Ctx) // a faulty store may refuse it
			enginetest.Is(w, members(w, "l"), fmt.Sprint(slices.Sorted(maps.Keys(want))))
		}
	})
}

func TestAFailedUploadChangesNothing(t *testing.T) {
	enginetest.OnEach(t, func(w *enginetest.World) {
		phones := api.Upload{Normalize: []string{"phone:US"}}
		enginetest.Is(w, enginetest.Must(w.PutList(w.Ctx, "l", enginetest.Lines("(202) 555-0143", "+1 202 555 0143"), phones)).Size, "1")
		w.Wait(24 * time.Hour)
		before := w.Bytes()
		var many, zipped bytes.Buffer
		for n := range 100_000 {
			fmt.Fprintf(&many, "+1202%07d\n", 2_000_000+n)
		}
		zipped.WriteString(testkit.Gzipped(many.String()))
		for _, c := range []struct {
			file   func() io.Reader
			upload api.Upload
			status int
			words  string
		}{
			{func() io.Reader {
				return io.MultiReader(bytes.NewReader(many.Bytes()), iotest.ErrReader(io.ErrUnexpectedEOF))
			}, phones, 422, "cut off"},
			{func() io.Reader {
				return io.MultiReader(strings.NewReader("+12025550100\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
			}, phones, 422, "cut off"},
			{func() io.Reader { return bytes.NewReader(zipped.Bytes()[:zipped.Len()-9]) }, phones, 422, "nothing was changed"},
			{func() io.Reader { return strings.NewReader(many.String() + "1.20256E+10\n") }, phones, 422, "100001"},
			{func() io.Reader { return enginetest.Lines("name,phone", "a,2025550100") }, phones, 422, "--id"},
			{func() io.Reader { return enginetest.Lines("name,phone", "a,2025550100") }, api.Upload{ID: "tel"}, 422, "phone"},
			{func() io.Reader { return enginetest.Lines("a") }, api.Upload{Normalize: []string{"lower"}}, 409, "phone:US"},
			{func() io.Reader { return enginetest.Lines("a") }, api.Upload{Format: "pdf"}, 422, "--format"},
		} {
			w.Refuses(c.status, c.words, enginetest.Err(w.Engine.PutList(w.Ctx, "l", c.file(), c.upload)))
			w.Refuses(c.status, c.words, enginetest.Err(w.Engine.AddToList(w.Ctx, "l", "", c.file(), c.upload)))
		}
		w.Wait(2 * time.Hour)
		if enginetest.Is(w, members(w, "l"), "[+12025550143]"); w.Bytes() > before {
			w.Errorf("%d bytes became %d", before, w.Bytes())
		}
		reply := enginetest.Must(w.AddToList(w.Ctx, "l", "", enginetest.Lines("202.555.0144", "1.20256E+10", "202.555.0145"), api.Upload{Strict: new(false)}))
		enginetest.Is(w, []int64{reply.Size, reply.Skipped}, "[3 1]")
	})
}

func TestARepeatedKeyChangesNothing(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(2))
	w.Refuses(404, "no list", enginetest.Err(w.AddToList(w.Ctx, "l", "", enginetest.Lines("1"), api.Upload{})))
	enginetest.Must(w.PutList(w.Ctx, "l", enginetest.Lines("1", "2"), api.Upload{}))
	enginetest.Must(w.RemoveFromList(w.Ctx, "l", "k", enginetest.Lines("1"), api.Upload{}))
	enginetest.Must(w.AddToList(w.Ctx, "l", "", enginetest.Lines("1"), api.Upload{}))
	enginetest.Is(w, enginetest.Must(w.RemoveFromList(w.Ctx, "l", "k", enginetest.Lines("1"), api.Upload{})).Size, "1")
	w.Refuses(422, "another request", enginetest.Err(w.RemoveFromList(w.Ctx, "l", "k", enginetest.Lines("2"), api.Upload{})))
	enginetest.Is(w, members(w, "l"), "[1 2]")
}

func TestInExpressions(t *testing.T) {
	enginetest.OnEach(t, func(w *enginetest.World) {
		for name, ids := range map[string][]string{"site": {"a", "b", "7", "x"}, "shop": {"b"}, "rough": {"a", "y"}} {
			mode := map[bool]string{true: api.ModeApprox, false: api.ModeExact}[name == "rough"]
			enginetest.Must(w.PutStream(w.Ctx, name, api.StreamSettings{Mode: mode}))
			for _, id := range ids {
				enginetest.Must(w.Send(w.Ctx, name, "", api.Event{"id": id}))
			}
		}
		enginetest.Must(w.PutList(w.Ctx, "vip", enginetest.Lines("user,tier", "a,1", "b,1", "c,1", "7,1", "x,2"), api.Upload{ID: "user", Where: []string{"tier=1"}}))
		enginetest.Must(w.PutList(w.Ctx, "lower", enginetest.Lines("a"), api.Upload{Normalize: []string{"lower"}}))
		vip := api.Set{List: "vip"}
		set := api.Set{All: []api.Set{vip, {Stream: "site", Selection: api.Selection{Last: "1mo"}}}, None: []api.Set{{Stream: "shop"}}}
		enginetest.Is(w, enginetest.Must(w.Members(w.Ctx, set, api.Page{})).IDs, "[7 a]")
		enginetest.Is(w, enginetest.Must(w.CountSet(w.Ctx, api.Set{Any: []api.Set{vip, {Stream: "rough"}}})).Uniques, "5")
		w.Refuses(422, "normalized differently", enginetest.Err(w.CountSet(w.Ctx, api.Set{Any: []api.Set{vip, {List: "lower"}}})))
		w.Refuses(422, "either", enginetest.Err(w.CountSet(w.Ctx, api.Set{List: "vip", Selection: api.Selection{Last: "7d"}})))
		w.Refuses(404, "no list", enginetest.Err(w.CountSet(w.Ctx, api.Set{List: "none"})))
	})
}

// counting adds up the bytes that are written.
type counting struct {
	store.Store
	bytes atomic.Int64
}

func (c *counting) Write(ctx context.Context, shard int, w *store.Write) error {
	for _, change := range w.Changes {
		c.bytes.Add(int64(len(change.Value)))
	}
	return c.Store.Write(ctx, shard, w)
}

func TestAnAddCostsWhatItAdds(t *testing.T) {
	s := &counting{Store: storetest.NewMemory(1)}
	w := enginetest.New(t, s)
	spread := func(count, step, first int) (ids []string) {
		for n := range count {
			ids = append(ids, fmt.Sprint(first+n*step))
		}
		return ids
	}
	enginetest.Must(w.PutList(w.Ctx, "l", enginetest.Lines(spread(60_000, 500, 0)...), api.Upload{}))
	whole := s.bytes.Swap(0)
	enginetest.Is(w, enginetest.Must(w.AddToList(w.Ctx, "l", "", enginetest.Lines(spread(1001, 29_000, 1)...), api.Upload{})).Size, "61001")
	if added := s.bytes.Load(); added > 5*1001 || whole < 60_000 {
		t.Errorf("the list took %d bytes, and the add %d", whole, added)
	}
}
