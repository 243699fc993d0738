// Package redisio moves a stream's periods from and to the keys that people keep in Redis by
// hand, such as a HyperLogLog for each day. Package rediskey says what a key's name stands for.
// It has nothing to do with the store on Redis: the stream may be on any store.
package redisio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/connect/retry"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
)

const (
	// A key is read in pieces, so that no command holds Redis up for long.
	pieceBytes   = 128 << 10 // of a bitmap, as many ids as one chunk of an exact set
	pieceMembers = 2000

	// A request is sent once it has this much. A piece more is still within the stream's limits.
	requestBytes, requestIDs, requestCells = 4 << 20, stream.MaxImportIDs / 4, 2000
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
	Type    string // of the keys to take, or empty to find out
	Offset  int64  // the id of a bitmap's bit 0

	// API is nil for a dry run, which reads and checks all the same.
	API        ops.Operations
	Stream, ID string
	Warn       func(warning string)

	keys    []*sourceKey
	skipped map[string]bool

	cells      []api.Cell
	cellKeys   []*sourceKey
	bytes, ids int
}

func (im *Importer) skip(name, reason string) {
	if im.skipped == nil {
		im.skipped = map[string]bool{}
	}
	if !im.skipped[name] {
		im.skipped[name] = true
		im.Warn(fmt.Sprintf("%.300q: skipped: %s", name, reason))
	}
}

// Run imports what Scan has found to a stream with these settings.
func (im *Importer) Run(ctx context.Context, settings api.StreamSettings) (summary Summary, err error) {
	if err := im.Check(settings); err != nil {
		return summary, err
	}
	im.warnOfMisfits(settings)
	for rest := im.keys; len(rest) > 0; {
		n, size := 0, int64(0)
		for ; n < min(len(rest), pipelineKeys) && size < requestBytes; n++ {
			size += min(rest[n].size, pieceBytes)
		}
		if err := im.read(ctx, rest[:n]); err != nil {
			return summary, err
		}
		rest = rest[n:]
	}
	if err := im.flush(ctx); err != nil {
		return summary, err
	}
	summary = Summary{Skipped: int64(len(im.skipped)), Types: map[string]int64{}}
	for _, key := range im.keys {
		if !im.skipped[key.name] {
			summary.add(key.kind, key.period)
		}
	}
	return summary, nil
}

func isSketch(key *sourceKey) bool { return key.kind == Sketch }

func hasIDs(key *sourceKey) bool { return key.kind != Sketch }

// Check fails if a stream with these settings could take none of the keys.
func (im *Importer) Check(settings api.StreamSettings) error {
	if len(im.keys) == 0 {
		return errors.New("every key was skipped; each is named above")
	} else if settings.Mode == api.ModeExact && !slices.ContainsFunc(im.keys, hasIDs) {
		return fmt.Errorf("the keys are HyperLogLogs, which have no ids to give to the exact stream %q; import them to an approx one", im.Stream)
	}
	_, err := stream.CheckImport(settings, im.ID, im.Pattern.Fields)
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
	id, _ := stream.CheckImport(settings, im.ID, im.Pattern.Fields) // Check has passed
	if rules := settings.Normalize[settings.ID[id]]; len(rules) > 0 && slices.ContainsFunc(im.keys, isSketch) {
		im.Warn(fmt.Sprintf("the rules %q cannot be applied to a HyperLogLog; a visitor counts twice unless PFADD was given ids as the rules leave them", rules))
	}
	if slices.ContainsFunc(im.keys, hasIDs) {
		im.Warn(fmt.Sprintf("the stream is approx, so a period with more than %d ids becomes an estimate", *settings.ExactBelow))
	}
}

// read gets the first piece of each key in one pipeline, and for most keys that is all.
func (im *Importer) read(ctx context.Context, keys []*sourceKey) error {
	pipe, firsts := im.Redis.Pipeline(), make([]redis.Cmder, len(keys))
	for i, key := range keys {
		firsts[i] = ask(ctx, pipe, key, 0)
	}
	if err := run(ctx, pipe); err != nil {
		return fmt.Errorf("read from Redis: %w", err)
	}
	for i, key := range keys {
		for piece, at := firsts[i], uint64(0); ; piece = ask(ctx, im.Redis, key, at) {
			if err := piece.Err(); isOwnError(err) {
				im.skip(key.name, errGone.Error())
				break
			} else if err != nil {
				return fmt.Errorf("read %.300q from Redis: %w", key.name, plain(err))
			}
			var err error
			if at, err = im.take(ctx, key, piece, at); err != nil {
				return err
			} else if at == 0 {
				break
			}
		}
	}
	return nil
}

// ask asks for the piece at a cursor or a byte. A sketch is read by GET, since PFCOUNT would write to its cache.
func ask(ctx context.Context, c redis.Cmdable, key *sourceKey, at uint64) redis.Cmder {
	switch key.kind {
	case Set:
		return c.SScan(ctx, key.name, at, "", pieceMembers)
	case Bitmap:
		return c.GetRange(ctx, key.name, int64(at), int64(at)+pieceBytes-1)
	}
	return c.Get(ctx, key.name)
}

// take queues a piece. It returns where the next is, or 0 after the last.
func (im *Importer) take(ctx context.Context, key *sourceKey, piece redis.Cmder, at uint64) (next uint64, err error) {
	cell := api.Cell{Period: key.period, Values: key.values}
	switch key.kind {
	case Set:
		var members []string
		members, next = piece.(*redis.ScanCmd).Val()
		// A key that has gone scans as an empty Set.
		key.scanned += int64(len(members))
		if len(members) == 0 && next == 0 && key.scanned < max(key.size, 1) {
			im.skip(key.name, errGone.Error())
			return 0, nil
		}
		for _, member := range members {
			// A byte more than the limit is enough for the stream to refuse it.
			member = member[:min(len(member), stream.MaxValueBytes+1)]
			cell.IDs, im.bytes = append(cell.IDs, []byte(member)), im.bytes+len(member)
		}
		im.ids += len(members)
	case Bitmap:
		cell.Bitmap, cell.FirstID = []byte(piece.(*redis.StringCmd).Val()), im.Offset+8*int64(at)
		if len(cell.Bitmap) == pieceBytes {
			next = at + pieceBytes
		} else if int64(at)+int64(len(cell.Bitmap)) < key.size {
			im.skip(key.name, errGone.Error())
		}
		before := im.ids
		for _, b := range cell.Bitmap {
			im.ids += bits.OnesCount8(b)
		}
		if im.ids == before {
			return next, nil
		}
	default:
		cell.Sketch = []byte(piece.(*redis.StringCmd).Val())
		if err := new(hll.Sketch).UnmarshalBinary(cell.Sketch); err != nil {
			im.skip(key.name, err.Error())
			return 0, nil
		}
	}
	im.cells, im.cellKeys = append(im.cells, cell), append(im.cellKeys, key)
	im.bytes += len(key.name) + len(cell.Bitmap) + len(cell.Sketch)
	if im.bytes >= requestBytes || im.ids >= requestIDs || len(im.cells) >= requestCells {
		err = im.flush(ctx)
	}
	return next, err
}

func (im *Importer) flush(ctx context.Context) error {
	cells, keys := im.cells, im.cellKeys
	im.cells, im.cellKeys, im.bytes, im.ids = nil, nil, 0, 0
	if len(cells) == 0 || im.API == nil {
		return nil
	}
	// This only ends the waiting for a server that is busy or restarting, and never a call.
	patience, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	reply, err := retry.Do(patience, func() (api.ImportReply, error) {
		return im.API.Import(ctx, im.Stream, api.Import{ID: im.ID, By: strings.Join(im.Pattern.Fields, ","), Cells: cells})
	})
	for _, problem := range reply.Errors {
		if problem.Line >= 1 && problem.Line <= len(keys) {
			im.skip(keys[problem.Line-1].name, problem.Reason)
		}
	}
	return err
}
