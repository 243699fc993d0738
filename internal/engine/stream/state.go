package stream

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// The grains that are stored, finest first. Weeks are made of days.
const (
	hours = iota
	days
	months
	grainCount
)

var grains = [grainCount]period.Grain{period.Hour, period.Day, period.Month}

// state is what the catalog stores under a stream's name. Every write of events is guarded on it.
type state struct {
	Settings stored.StreamSettings `json:"settings"`
	// Horizons has the start of the first period that is kept, for each grain. They only move forward.
	Horizons [grainCount]int64 `json:"horizons"`
	// Since has, for each dimension, when it was added, or 0 if it was there from the start.
	Since []int64 `json:"since"`
	// Imported has the time that imports span.
	Imported []imported `json:"imported,omitempty"`
	// Forgot is set once some events have expired from every grain.
	Forgot bool `json:"forgot,omitempty"`
}

type record = catalog.Record[state]

// stream is a record made ready for use. It never changes.
type stream struct {
	*record
	Settings api.StreamSettings
	home     int // the shard of the record, the counts and the receipts

	zone    *time.Location
	keep    [grainCount]int64
	ids     []input.ID
	idNames []string   // with the person last, if there is a link
	dims    [][]string // the fields of each dimension, after none for the total
	readers sync.Pool  // of *input.EventReader
}

func newStream(r *record) (_ *stream, err error) {
	s := &stream{record: r, home: r.Shard, dims: [][]string{nil}}
	s.Settings, err = Complete(r.State.Settings.API())
	if err != nil || len(r.State.Since) != len(s.Settings.By) {
		return nil, store.Damaged(r.Key, errors.Join(err, store.ErrPayload))
	}
	// Complete has checked all of these.
	s.zone, _ = period.LoadZone(s.Settings.TZ)
	s.keep, _ = parseKeep(s.Settings.Keep)
	for _, name := range s.Settings.ID {
		rules, _ := idrule.Parse(s.Settings.Normalize[name])
		s.ids = append(s.ids, input.ID{Fields: Fields(name), Rules: rules})
	}
	s.idNames = s.Settings.ID
	if s.Settings.Link != nil {
		s.idNames = append(slices.Clone(s.idNames), PersonID)
	}
	for _, name := range s.Settings.By {
		s.dims = append(s.dims, Fields(name))
	}
	return s, nil
}

func (s *stream) isExact() bool { return s.Settings.Mode == api.ModeExact }

func (s *stream) calendar(grain int) period.Calendar {
	return period.Calendar{Grain: grains[grain], Zone: s.zone}
}

// horizonsAt returns the stored horizons, moved on to a moment.
func (s *stream) horizonsAt(now int64) [grainCount]int64 {
	horizons := s.State.Horizons
	for g, keep := range s.keep {
		if keep >= 0 {
			horizons[g] = max(horizons[g], s.calendar(g).At(now-keep).Start)
		}
	}
	return horizons
}
