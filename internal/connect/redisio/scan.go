package redisio

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/store/redisurl"
)

// The types of key that can be imported.
const (
	Sketch, Bitmap, Set = "hll", "bitmap", "set"
)

// pipelineKeys is how many keys are asked about at once.
const pipelineKeys = 256

// sourceKey is a key that fits the pattern.
type sourceKey struct {
	name, period string
	values       [][]byte
	kind         string // one of the types above, or else Redis's name for it
	size         int64  // the bytes of a string, or the members of a Set
	scanned      int64  // the members of a Set that have been read
	isText       bool   // as a counter or a word is, and a bitmap hardly ever
}

// Scan finds the keys, and reports whether any is a HyperLogLog. It fails if there is no key.
func (im *Importer) Scan(ctx context.Context) (hasSketches bool, err error) {
	names, err := scanNames(ctx, im.Redis, im.Pattern.Glob())
	if err != nil {
		return false, fmt.Errorf("scan Redis: %w", err)
	}
	for _, name := range names {
		if label, values, err := im.Pattern.Match(name); err == nil {
			im.keys = append(im.keys, &sourceKey{name: name, period: label, values: values})
		} else if !errors.Is(err, rediskey.ErrNoMatch) {
			im.skip(name, err.Error())
		}
	}
	if len(im.keys) == 0 && len(names) > 0 {
		return false, fmt.Errorf("no key fits the pattern; one that comes near is %.200q", names[0])
	} else if len(im.keys) == 0 {
		return false, errors.New("no key fits the pattern; check it, and the database's number in the URL")
	}
	// In the order of time, a write goes to few of the stream's cells.
	slices.SortStableFunc(im.keys, func(a, b *sourceKey) int { return strings.Compare(a.period, b.period) })
	for keys := range slices.Chunk(im.keys, pipelineKeys) {
		if err := im.inspect(ctx, keys); err != nil {
			return false, fmt.Errorf("read from Redis: %w", err)
		}
	}
	found := map[string]int{}
	for _, key := range im.keys {
		found[key.kind]++
	}
	im.keys = slices.DeleteFunc(im.keys, func(key *sourceKey) bool {
		err := im.checkType(key, found)
		if err != nil {
			im.skip(key.name, err.Error())
		}
		return err != nil
	})
	return slices.ContainsFunc(im.keys, isSketch), nil
}

// scanNames returns each name once, in order, although SCAN may repeat them.
func scanNames(ctx context.Context, c redis.UniversalClient, glob string) (names []string, err error) {
	var mu sync.Mutex
	err = redisurl.EachPrimary(ctx, c, func(ctx context.Context, primary *redis.Client) error {
		found := primary.Scan(ctx, 0, glob, 1000).Iterator()
		for name := range found.Vals(ctx) {
			mu.Lock()
			names = append(names, name)
			mu.Unlock()
		}
		return found.Err()
	})
	slices.Sort(names)
	return slices.Compact(names), plain(err)
}

func (im *Importer) inspect(ctx context.Context, keys []*sourceKey) error {
	const headBytes = 32
	pipe := im.Redis.Pipeline()
	types, sizes, heads := make([]*redis.StatusCmd, len(keys)), make([]*redis.IntCmd, len(keys)), make([]*redis.StringCmd, len(keys))
	for i, key := range keys {
		types[i] = pipe.Type(ctx, key.name)
	}
	if err := run(ctx, pipe); err != nil {
		return err
	}
	for i, key := range keys {
		key.kind = types[i].Val()
		switch key.kind {
		case Set:
			sizes[i] = pipe.SCard(ctx, key.name)
		case "string":
			sizes[i], heads[i] = pipe.StrLen(ctx, key.name), pipe.GetRange(ctx, key.name, 0, headBytes-1)
		}
	}
	err := run(ctx, pipe)
	for i, key := range keys {
		if sizes[i] != nil {
			key.size = sizes[i].Val()
		}
		if heads[i] != nil && strings.HasPrefix(heads[i].Val(), hll.Magic) {
			key.kind = Sketch
		} else if heads[i] != nil {
			key.kind, key.isText = Bitmap, isText(heads[i].Val())
		}
	}
	return err
}

// isText is for digits, or else for more than a few bytes, since the bitmap of user 1 alone is "@".
func isText(head string) bool {
	isPrintable := !strings.ContainsFunc(head, func(r rune) bool { return r < ' ' || r > '~' })
	return head != "" && strings.Trim(head, "0123456789") == "" || len(head) >= 4 && isPrintable
}

// checkType is wary of strings, since any string can be read as a bitmap.
func (im *Importer) checkType(key *sourceKey, found map[string]int) error {
	switch {
	case key.kind == "none":
		return errGone
	case key.kind != Sketch && key.kind != Bitmap && key.kind != Set:
		return fmt.Errorf("it is a %s, not a HyperLogLog, a bitmap or a Set", key.kind)
	case im.Type != "" && key.kind != im.Type:
		return fmt.Errorf("it is not of the --type %s", im.Type)
	case im.Type == "" && key.isText:
		return errors.New("it holds text or a counter; if it is a bitmap, give --type bitmap")
	case im.Type == "" && key.kind == Bitmap && (found[Sketch] > 0 || found[Set] > found[Bitmap]):
		return errors.New("it is a string with no HyperLogLog's header, among keys of other types; if it is a bitmap, give --type bitmap")
	case key.kind == Sketch && key.size > hll.MaxEncodedBytes:
		return fmt.Errorf("%w: it has %d bytes", hll.ErrCorrupt, key.size)
	}
	return nil
}

var errGone = errors.New("it expired, or was deleted or replaced, during the import")

// isOwnError reports whether a command failed only for what its key holds, or does not.
func isOwnError(err error) bool {
	return errors.Is(err, redis.Nil) || redis.HasErrorPrefix(err, "WRONGTYPE")
}

// run sends a pipeline, and leaves those errors in their commands.
func run(ctx context.Context, pipe redis.Pipeliner) error {
	commands, err := pipe.Exec(ctx)
	for _, command := range commands {
		if err == nil || isOwnError(err) {
			err = command.Err()
		}
	}
	if isOwnError(err) {
		return nil
	}
	return plain(err)
}

// plain keeps only an error's text: a broken pipe to Redis must not pass for a closed standard output.
func plain(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(redisurl.Explain(err).Error())
}
