// Package stream counts live events: it keeps up each hour, day and month as they
// arrive, and answers for any range by uniting the fewest of those cells.
//
// It knows neither HTTP nor which store it runs on. Several services may share a store.
package stream

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// Service is the streams of one store. It is safe for concurrent use.
type Service struct {
	store      store.Store
	info       store.Info
	now        func() time.Time
	catalog    *catalog.Catalog
	dictionary *idset.Dictionary
	compactor  *store.Compactor
	lists      Lists

	mu      sync.Mutex
	writers map[string]*writer
}

// New returns the streams of a catalog's store. Their settings are not in a [catalog.Table],
// since each write of events is guarded on them, and so they must be in the stream's own shard.
func New(c *catalog.Catalog, dictionary *idset.Dictionary, compactor *store.Compactor, lists Lists) *Service {
	return &Service{store: c.Store, info: c.Info, now: c.Now, catalog: c, dictionary: dictionary, compactor: compactor, lists: lists, writers: map[string]*writer{}}
}

// load reads a stream's state. It decodes it only if it has changed.
func (v *Service) load(ctx context.Context, name string) (*stream, error) {
	key, home := stateKey(name), v.info.ShardOf(name)
	values, err := store.ReadAll(ctx, v.store, home, key)
	if err != nil {
		return nil, err
	}
	if values[0] == nil {
		v.forget(name)
		return nil, api.NotFound("stream", name)
	}
	f := v.writer(name)
	s := f.stream.Load()
	if s == nil || !bytes.Equal(s.stored, values[0]) {
		if s, err = decodeStream(key, values[0], home); err != nil {
			return nil, err
		}
		f.stream.Store(s)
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

// cached returns a stream as it last was, for a write whose guard will tell if it still is.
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
	w.Expect(stateKey(s.name), s.stored)
	w.Add(store.Put, stateKey(s.name), next.encode())
	return v.store.Write(ctx, s.home, &w)
}

// Put makes a stream, or changes what may be changed. It returns the settings in force.
func (v *Service) Put(ctx context.Context, name string, settings api.StreamSettings) (api.StreamSettings, error) {
	if name == "" || len(name) > MaxNameBytes {
		return settings, api.Invalid("a stream's name has 1 to %d bytes, not %d", MaxNameBytes, len(name))
	}
	wanted, err := Complete(settings)
	if err != nil {
		return settings, err
	}
	err = store.Retry(ctx, func() error {
		s, err := v.load(ctx, name)
		if isNotFound(err) {
			settings = wanted
			return v.create(ctx, name, wanted)
		} else if err != nil {
			return err
		}
		if settings, err = change(s.Settings, wanted); err != nil {
			return err
		}
		next, now := s.state, v.now().Unix()
		// What has expired under the old keep stays expired.
		next.Settings, next.Horizons = settings, s.horizonsAt(now)
		next.Since = slices.Concat(s.Since, slices.Repeat([]int64{now}, len(settings.By)-len(s.Since)))
		return v.replace(ctx, s, next)
	})
	if err == nil {
		_, err = v.load(ctx, name)
	}
	return settings, err
}

func (v *Service) create(ctx context.Context, name string, settings api.StreamSettings) error {
	first := period.Always.Start
	st := state{Settings: settings, Incarnation: []byte(catalog.NewIncarnation()), Horizons: [grainCount]int64{first, first, first}, Since: make([]int64, len(settings.By))}
	var w store.Write
	w.Expect(stateKey(name), nil)
	w.Add(store.Put, stateKey(name), st.encode())
	return v.store.Write(ctx, v.info.ShardOf(name), &w)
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
	all, err := v.all(ctx, streamsGroup)
	list := make([]api.Stream, len(all))
	for i, s := range all {
		list[i] = api.Stream{Name: s.name, StreamSettings: s.Settings}
	}
	return list, err
}

// all returns the streams that can be read, and the error of the first that cannot.
func (v *Service) all(ctx context.Context, group string) (streams []*stream, first error) {
	for shard := range v.info.Shards {
		err := store.Walk(ctx, v.store, shard, store.Range{Group: group}, func(name, value []byte) error {
			if s, err := decodeStream(store.Key{Group: group, Name: string(name)}, bytes.Clone(value), shard); err == nil {
				streams = append(streams, s)
			} else if first == nil {
				first = err
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(streams, func(a, b *stream) int { return bytes.Compare([]byte(a.name), []byte(b.name)) })
	return streams, first
}

// Delete removes a stream at once. The sweeper gives its space back.
func (v *Service) Delete(ctx context.Context, name string) error {
	defer v.forget(name)
	return v.catalog.Update(ctx, v.info.ShardOf(name), func(w *store.Write) error {
		s, err := v.load(ctx, name)
		if err != nil {
			return err
		}
		gone := s.state
		gone.DeletedAt, w.Frees = v.now().Unix(), true
		w.Expect(stateKey(name), s.stored)
		w.Add(store.Delete, stateKey(name), nil)
		w.Add(store.Put, store.Key{Group: deletedGroup, Name: string(s.Incarnation)}, gone.encode())
		return nil
	})
}
