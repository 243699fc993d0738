// Package stream is the engine's streams, which count live events. A stream has a cell for each hour, day and
// month, both in total and for each value of each dimension. A cell holds a number of events and a set of ids, and
// every event is added to its cells as it arrives. A query covers its range with the fewest cells, and unites their sets.
//
// A write goes through ingest.go, writer.go, commit.go and update.go. A query goes through queries.go, scope.go,
// window.go and count.go. keys.go draws what is stored.
package stream

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// Noun names the kind in references.
const Noun = "stream"

// Service is the streams of one store. It is safe for concurrent use.
type Service struct {
	store      store.Store
	info       store.Info
	now        func() time.Time
	table      *catalog.Table[state]
	dictionary *idset.Dictionary
	compactor  *store.Compactor
	lists      Lists
	totals     recentTotals
	changes    atomic.Uint64 // of settings, by this process

	mu      sync.Mutex
	writers map[string]*writer
}

// New returns the streams of a catalog. Each write of events is guarded on its stream's record, so the records are spread over the shards.
func New(c *catalog.Catalog, dictionary *idset.Dictionary, compactor *store.Compactor, lists Lists) *Service {
	v := &Service{store: c.Store, info: c.Info, now: c.Now, dictionary: dictionary, compactor: compactor, lists: lists, writers: map[string]*writer{}}
	v.table = catalog.NewTable(c, catalog.Kind[state]{
		Noun: Noun, Records: catalog.ByName + "t", RawNames: true, FreesAtOnce: true, Groups: groupsOf, Expire: v.expire,
	})
	return v
}

// load reads a stream. It prepares it anew only if its record has changed.
func (v *Service) load(ctx context.Context, name string) (*stream, error) {
	r, err := v.table.Get(ctx, name)
	if errors.Is(err, api.ErrNotFound) {
		v.forget(name)
	}
	if err != nil {
		return nil, err
	}
	latest := &v.writer(name).stream
	s := latest.Load()
	if s == nil || s.record != r {
		if s, err = newStream(r); err != nil {
			return nil, err
		}
		latest.Store(s)
	}
	return s, nil
}

func (v *Service) writer(name string) *writer {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.writers[name] == nil {
		v.writers[name] = &writer{}
	}
	return v.writers[name]
}

// cached returns a stream as this process last saw it. That is enough for a write, whose guard fails if the stream has changed.
func (v *Service) cached(ctx context.Context, name string) (*stream, error) {
	v.mu.Lock()
	f := v.writers[name]
	v.mu.Unlock()
	if f != nil {
		if s := f.stream.Load(); s != nil {
			return s, nil
		}
	}
	return v.load(ctx, name)
}

func (v *Service) forget(name string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.writers, name)
}

// replace stores a new state in place of a stream's own.
func (v *Service) replace(ctx context.Context, s *stream, next state) error {
	w := store.Write{Frees: true}
	s.Set(&w, next)
	return v.store.Write(ctx, s.home, &w)
}

// Put makes a stream, or changes what may be changed. It returns the settings in force.
func (v *Service) Put(ctx context.Context, name string, settings api.StreamSettings) (api.StreamSettings, error) {
	defer v.changes.Add(1)
	wanted, err := Complete(settings)
	if err != nil {
		return settings, err
	}
	r, err := v.table.Put(ctx, name, func(old *record, w *store.Write) (next state, err error) {
		if old.IsNew() {
			first := period.Always.Start
			wanted.Web = openWeb(wanted.Web)
			return state{Settings: stored.StreamSettingsOf(wanted), Horizons: [grainCount]int64{first, first, first}, Since: make([]int64, len(wanted.By))}, nil
		}
		s, err := newStream(old)
		if err != nil {
			return next, err
		}
		changed, err := change(s.Settings, inherit(wanted, settings, s.Settings))
		if err != nil {
			return next, err
		}
		w.Frees = true // a shorter keep is a way out of a full disk
		now := v.now().Unix()
		next = old.State
		next.Settings = stored.StreamSettingsOf(changed)
		next.Horizons = s.horizonsAt(now) // what has expired under the old keep stays expired
		next.Since = slices.Concat(next.Since, slices.Repeat([]int64{now}, len(changed.By)-len(next.Since)))
		return next, nil
	})
	if err == nil {
		_, err = v.load(ctx, name) // so that this process's next write has the new settings
	}
	return r.State.Settings.API(), err
}

// Settings returns the settings in force.
func (v *Service) Settings(ctx context.Context, name string) (api.StreamSettings, error) {
	s, err := v.load(ctx, name)
	if err != nil {
		return api.StreamSettings{}, err
	}
	return s.Settings, nil
}

// List returns the streams in the order of their names.
func (v *Service) List(ctx context.Context) ([]api.Stream, error) {
	return catalog.ShowAll(ctx, v.table, func(r *record) api.Stream { return api.Stream{Name: r.Name, StreamSettings: r.State.Settings.API()} })
}

// Delete removes a stream that no campaign uses. The next sweep gives its space back.
func (v *Service) Delete(ctx context.Context, name string) error {
	defer v.changes.Add(1)
	defer v.forget(name)
	return v.table.Delete(ctx, name)
}
