// Package redisio moves a stream's periods from and to the keys that people keep in Redis by
// hand, such as a HyperLogLog for each day. Package rediskey says what a key's name stands for.
// It has nothing to do with the store on Redis: the stream may be on any store.
package redisio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/render"
)

// Summary is what an import or an export has done.
type Summary struct {
	Keys    int64 `json:"keys"`    // that were taken whole
	Skipped int64 `json:"skipped"` // whole or in part
	// Types has the keys of each type.
	Types map[string]int64 `json:"types"`
	// First and Last are periods, or empty with no keys.
	First string `json:"first"`
	Last  string `json:"last"`
	// Outside is the keys that fit the pattern, but not the range.
	Outside int64 `json:"outside,omitempty"`
}

func (s *Summary) add(kind, label string) {
	s.Keys++
	s.Types[kind]++
	s.First, s.Last = min(cmp.Or(s.First, label), label), max(s.Last, label)
}

// Importer reads keys into a stream: first Scan, and then Run. It sends Redis no command that writes.
type Importer struct {
	Redis   redis.UniversalClient
	Pattern *rediskey.Pattern
	Period  string // that the keys go to, if the pattern has none
	Type    string // of the keys to take, or empty to find out

	Bit      string // BitID or BitDay, or empty for ids unless the keys look like check-ins
	Offset   int64  // the id of a bitmap's bit 0
	FirstDay int    // the day of a check-in bitmap's bit 0

	Serializer rediskey.Serializer // that wrote the ids
	AsTheyAre  bool                // take ids that seem to be wrapped, with no Serializer

	Since, Until string         // the first and last period to take, or empty
	Zone         *time.Location // of today and yesterday there; nil is UTC

	// API is nil for a dry run, which reads and checks all the same.
	API        ops.Operations
	Stream, ID string
	Warn       func(warning string)

	pass
}

// pass is the state of one Scan and its Run.
type pass struct {
	skips
	request
	within  timeRange
	keys    []*sourceKey
	outside int64

	mixed     int64    // cells whose events have become unknown
	firstBits [3]int64 // how often bit 0, bit 1 and any later bit of a check-in bitmap was set
}

// Run imports what Scan has found to a stream with these settings.
func (im *Importer) Run(ctx context.Context, settings api.StreamSettings) (summary Summary, err error) {
	defer im.sumUp()
	if err := im.Check(settings); err != nil {
		return summary, err
	}
	im.warnOfMisfits(settings)
	if im.Type == Counter {
		err = im.takeCounters(ctx)
	} else {
		err = im.readAll(ctx)
	}
	if err == nil {
		err = im.flush(ctx)
	}
	if err != nil {
		return summary, err
	}
	im.warnOfUnusedFirstBit()
	if im.mixed > 0 {
		im.Warn(fmt.Sprintf("keys with ids that the stream's own events lacked: %s; the events of their periods are now unknown, "+
			"until --type counter imports them", render.Grouped(im.mixed)))
	}
	summary = Summary{Skipped: int64(len(im.skipped)), Types: map[string]int64{}, Outside: im.outside}
	for _, key := range im.keys {
		if !im.skipped[key.name] {
			summary.add(key.kind, key.period)
		}
	}
	return summary, nil
}

func isSketch(key *sourceKey) bool { return key.kind == Sketch }

func hasIDs(key *sourceKey) bool { return key.kind == Set || key.kind == Bitmap }

// Check fails if a stream with these settings could take none of the keys, or would count their ids twice.
func (im *Importer) Check(settings api.StreamSettings) error {
	hasSketches := slices.ContainsFunc(im.keys, isSketch)
	switch isExact := settings.Mode == api.ModeExact; {
	case len(im.keys) == 0:
		return errors.New("every key was skipped, for the reasons above")
	case isExact && hasSketches && !slices.ContainsFunc(im.keys, hasIDs):
		return fmt.Errorf("the keys are HyperLogLogs, which have no ids to give to the exact stream %q; import them to an approx one", im.Stream)
	case !isExact && hasSketches && settings.Serializer != string(im.Serializer):
		return fmt.Errorf("the ids in a HyperLogLog cannot be unwrapped: these have the serializer %s, and the stream %q hashes ids with %s, "+
			"so a visitor in both would count twice; import them to a new stream", cmp.Or(im.Serializer, "none"), im.Stream, cmp.Or(settings.Serializer, "none"))
	}
	_, err := stream.CheckImport(settings, im.ID, im.Fields())
	return err
}

// warnOfMisfits says where the stream will not count as the keys do.
func (im *Importer) warnOfMisfits(settings api.StreamSettings) {
	if settings.Mode == api.ModeExact {
		for _, key := range im.keys {
			if isSketch(key) {
				im.skip(key.name, "it is a HyperLogLog, which has no ids to give to an exact stream")
			}
		}
		im.keys = slices.DeleteFunc(im.keys, isSketch)
		return
	}
	id, _ := stream.CheckImport(settings, im.ID, im.Fields()) // Check has passed
	if rules := settings.Normalize[settings.ID[id]]; len(rules) > 0 && slices.ContainsFunc(im.keys, isSketch) {
		im.Warn(fmt.Sprintf("the rules %q cannot be applied to a HyperLogLog; a visitor counts twice unless PFADD was given ids as the rules leave them", rules))
	}
	if im.Serializer != "" && slices.ContainsFunc(im.keys, isSketch) {
		im.Warn(fmt.Sprintf("the ids in a HyperLogLog cannot be unwrapped, so the stream hashes new ids as the serializer %s writes them; "+
			"a visitor counts twice unless that is the right one: %s", im.Serializer, kindsOf(im.Serializer)))
	}
	if slices.ContainsFunc(im.keys, hasIDs) {
		im.Warn(fmt.Sprintf("the stream is approx, so a period with more than %d ids becomes an estimate", *settings.ExactBelow))
	}
}
