package redisio

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/redis/go-redis/v9"
	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
)

// A key is read in pieces, so that no command holds Redis up for long.
const (
	pieceBytes   = 128 << 10 // of a bitmap, as many ids as one chunk of an exact set
	pieceMembers = 2000
)

func (im *Importer) readAll(ctx context.Context) error {
	for rest := im.keys; len(rest) > 0; {
		n, size := 0, int64(0)
		for ; n < min(len(rest), pipelineKeys) && size < requestBytes; n++ {
			size += min(rest[n].size, pieceBytes)
		}
		if err := im.read(ctx, rest[:n]); err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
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
	switch {
	case key.kind == Set:
		next = im.takeMembers(key, piece.(*redis.ScanCmd))
	case key.kind == Sketch:
		im.takeSketch(key, []byte(piece.(*redis.StringCmd).Val()))
	case im.Bit == BitDay:
		im.takeCheckIns(key, piece.(*redis.StringCmd).Val())
	default:
		next = im.takeBits(key, []byte(piece.(*redis.StringCmd).Val()), at)
	}
	return next, im.flushIfFull(ctx)
}

func (im *Importer) takeMembers(key *sourceKey, piece *redis.ScanCmd) (next uint64) {
	members, next := piece.Val()
	// A key that has gone scans as an empty Set.
	key.scanned += int64(len(members))
	if len(members) == 0 && next == 0 && key.scanned < max(key.size, 1) {
		im.skip(key.name, errGone.Error())
		return 0
	}
	cell := api.Cell{Period: key.period, Values: key.values}
	for _, member := range members {
		id, err := im.idOf([]byte(member))
		if err != nil {
			im.skip(key.name, fmt.Sprintf("some members are left out, such as %.40q: %s", member, err))
			continue
		}
		// A byte more than the limit is enough for the stream to refuse it.
		id = id[:min(len(id), stream.MaxValueBytes+1)]
		cell.IDs, im.bytes = append(cell.IDs, id), im.bytes+len(id)
	}
	if len(cell.IDs) > 0 {
		im.ids += len(cell.IDs)
		im.add(key, cell)
	}
	return next
}

// idOf returns the id in a Set's member.
func (im *Importer) idOf(member []byte) ([]byte, error) {
	if im.Serializer != "" {
		return im.Serializer.Unwrap(member)
	}
	found := rediskey.Recognize(member)
	if found != "" && !im.AsTheyAre {
		return nil, errors.New("they " + serializerAdvice(found))
	}
	// A stream trims ids as text. Binary ones that differ only in a first or last byte would then be one.
	if len(idrule.Trim(member)) < len(member) && rediskey.IsBinary(member) {
		return nil, errors.New("it is binary, and starts or ends with a byte that would be trimmed as a space")
	}
	return member, nil
}

func (im *Importer) takeSketch(key *sourceKey, sketch []byte) {
	if err := new(hll.Sketch).UnmarshalBinary(sketch); err != nil {
		im.skip(key.name, err.Error())
		return
	}
	im.add(key, api.Cell{Period: key.period, Values: key.values, Sketch: sketch})
}

func (im *Importer) takeBits(key *sourceKey, bitmap []byte, at uint64) (next uint64) {
	if len(bitmap) == pieceBytes {
		next = at + pieceBytes
	} else if int64(at)+int64(len(bitmap)) < key.size {
		im.skip(key.name, errGone.Error())
	}
	ids := 0
	for _, b := range bitmap {
		ids += bits.OnesCount8(b)
	}
	if ids > 0 {
		im.ids += ids
		im.add(key, api.Cell{Period: key.period, Values: key.values, Bitmap: bitmap, FirstID: im.Offset + 8*int64(at)})
	}
	return next
}

// takeCounters adds up the counters of each cell first, since a stream takes the greatest that it is sent.
// Scan has read their numbers.
func (im *Importer) takeCounters(ctx context.Context) error {
	cellOf := func(key *sourceKey) api.Cell { return api.Cell{Period: key.period, Values: key.values} }
	byCell := map[string][]*sourceKey{}
	var order []string
	for _, key := range im.keys {
		name := cellName(cellOf(key))
		if key.number > 0 && byCell[name] == nil {
			order = append(order, name)
		}
		if key.number > 0 {
			byCell[name] = append(byCell[name], key)
		}
	}
	for _, name := range order {
		for _, key := range byCell[name] {
			cell := im.sharedCell(key, cellOf(key))
			cell.Events += min(key.number, math.MaxInt64-cell.Events)
		}
		if err := im.flushIfFull(ctx); err != nil {
			return err
		}
	}
	return nil
}
