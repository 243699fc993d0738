package stream

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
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

// state is what is stored under a stream's name, as JSON in a TagStream frame.
// Every write of events is guarded on it.
type state struct {
	Settings api.StreamSettings `json:"settings"`
	// Incarnation starts every key, so a stream that is deleted and made again starts clean.
	Incarnation []byte `json:"incarnation"`
	// Horizons has the start of the first period that is kept, for each grain. They only move forward.
	Horizons [grainCount]int64 `json:"horizons"`
	// Since has, for each dimension, when it was added, or 0 if it was there from the start.
	Since []int64 `json:"since"`
	// Imported has the time that imports span.
	Imported []imported `json:"imported,omitempty"`
	// Forgot is set once some events have expired from every grain.
	Forgot    bool  `json:"forgot,omitempty"`
	DeletedAt int64 `json:"deleted_at,omitempty"`
}

func (st state) encode() []byte { return catalog.Encode(store.TagStream, st) }

// stream is a state made ready for use. It never changes.
type stream struct {
	state
	name   string
	stored []byte // the state as it is stored
	home   int

	zone    *time.Location
	keep    [grainCount]int64
	ids     []input.ID
	idNames []string   // with the person last, if there is a link
	dims    [][]string // the fields of each dimension, after none for the total
	readers sync.Pool  // of *input.EventReader
}

func decodeStream(key store.Key, stored []byte, home int) (*stream, error) {
	st, err := catalog.Decode[state](key, stored, store.TagStream)
	if err != nil {
		return nil, err
	}
	s := &stream{state: st, name: key.Name, stored: stored, home: home, dims: [][]string{nil}}
	s.Settings, err = Complete(s.Settings)
	if err != nil || len(s.Since) != len(s.Settings.By) || len(s.Incarnation) == 0 {
		return nil, store.Damaged(key, errors.Join(err, store.ErrPayload))
	}
	// Complete has checked all of these.
	s.zone, _ = period.LoadZone(s.Settings.TZ)
	s.keep, _ = parseKeep(s.Settings.Keep)
	for _, name := range s.Settings.ID {
		rules, _ := idrule.Parse(s.Settings.Normalize[name])
		s.ids = append(s.ids, input.ID{Fields: Fields(name), Rules: rules})
	}
	if s.idNames = s.Settings.ID; s.Settings.Link != nil {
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
	horizons := s.Horizons
	for g, keep := range s.keep {
		if keep >= 0 {
			horizons[g] = max(horizons[g], s.calendar(g).At(now-keep).Start)
		}
	}
	return horizons
}

// Keys. A period is its start, as 8 bytes that sort by time, and comes first in a
// name, so that what has expired is one range of each group.
//
//	group                                     name                         shard
//	"streams"                                 the stream's                 home, by that name
//	"deleted"                                 incarnation                  home
//	incarnation | 'c' | grain | dimension     period | bucket              home
//	incarnation | 's' | grain | dimension     period | id | label          see approxShard; exact sets add a chunk, see idset.ChunkKey
//	incarnation | 'a' | days | dimension      period | 'n' or 'v'          home
//	incarnation | 'r'                         UTC day | the key's hash     home
//	incarnation | 'f'                         the first record's hash      home
//	incarnation | 'k'                         topic | partition | its id   home
//	incarnation | 'l'                         'u' or 'd' | id              home
const (
	streamsGroup, deletedGroup = "streams", "deleted"

	countsKind, setKind, admittedKind = 'c', 's', 'a'
	receiptKind, fileKind, linkKind   = 'r', 'f', 'l'
	topicKind                         = 'k'
)

func stateKey(name string) store.Key { return store.Key{Group: streamsGroup, Name: name} }

func (s *stream) group(kind byte) string { return string(s.Incarnation) + string(rune(kind)) }

func (s *stream) cellGroup(kind byte, grain, dim int) string {
	return string(s.Incarnation) + string([]byte{kind, byte(grain), byte(dim)})
}

const periodBytes = 8

func appendPeriod(dst []byte, start int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(start)^1<<63)
}

func periodName(start int64) string { return string(appendPeriod(nil, start)) }

func periodOf(name []byte) int64 { return int64(binary.BigEndian.Uint64(name) ^ 1<<63) }

// A label is 'v' and a dimension's value, or otherLabel, which no value can equal. The total's value is empty.
const otherLabel = "o"

func labelOf[T string | []byte](value T) string { return "v" + string(value) }

// approxShard goes by the label. The total's sets and the home are a stream's two busiest shards, so they lie
// as far apart as can be, which in a Cluster is on different primaries.
func approxShard(info store.Info, home int, label string) int {
	if label == labelOf("") {
		return (home + info.Shards/2) % info.Shards
	}
	return info.ShardOf(label)
}

// setName has the label's length in it, so that no name starts another.
func setName(start int64, id int, label string) string {
	var buffer [96]byte
	return string(append(binary.AppendUvarint(append(appendPeriod(buffer[:0], start), byte(id)), uint64(len(label))), label...))
}
