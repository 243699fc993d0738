package redisio

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/store/redisurl"
)

// The types of key that can be imported.
const (
	Sketch, Bitmap, Set, Counter = "hll", "bitmap", "set", "counter"
)

// Types returns them all.
func Types() []string { return []string{Sketch, Bitmap, Set, Counter} }

// text is the type of a string that is none of those, and gone that of a key which is no longer there.
const text, gone = "text", "none"

// pipelineKeys is how many keys are asked about at once.
const pipelineKeys = 256

// sourceKey is a key, and what a first look at it showed.
type sourceKey struct {
	name    string
	kind    string              // one of the types above, or else Redis's name for it
	size    int64               // the bytes of a string, or the members of a Set
	number  int64               // of a counter
	members rediskey.Serializer // that seems to have written a Set's members

	// These are for a key that fits a pattern.
	period  string
	values  [][]byte
	scanned int64 // the members of a Set that have been read
}

func (k *sourceKey) isString() bool { return k.kind == Bitmap || k.kind == Counter || k.kind == text }

// scanNames returns the names that keep takes. It returns each once, in order, although SCAN may repeat them.
func scanNames(ctx context.Context, c redis.UniversalClient, glob string, keep func(name string) bool) (names []string, err error) {
	var mu sync.Mutex
	err = redisurl.EachPrimary(ctx, c, func(ctx context.Context, primary *redis.Client) error {
		found := primary.Scan(ctx, 0, glob, 1000).Iterator()
		for name := range found.Vals(ctx) {
			if keep(name) {
				mu.Lock()
				names = append(names, name)
				mu.Unlock()
			}
		}
		return found.Err()
	})
	slices.Sort(names)
	return slices.Compact(names), plain(err)
}

// inspect finds out what some keys hold, from the start of each string and a few members of each Set.
func inspect(ctx context.Context, c redis.UniversalClient, keys []*sourceKey) error {
	const headBytes, sampleMembers = 32, 10
	pipe := c.Pipeline()
	types := make([]*redis.StatusCmd, len(keys))
	for i, key := range keys {
		types[i] = pipe.Type(ctx, key.name)
	}
	if err := run(ctx, pipe); err != nil {
		return err
	}
	sizes, heads, samples := make([]*redis.IntCmd, len(keys)), make([]*redis.StringCmd, len(keys)), make([]*redis.ScanCmd, len(keys))
	for i, key := range keys {
		key.kind = types[i].Val()
		switch key.kind {
		case Set:
			sizes[i], samples[i] = pipe.SCard(ctx, key.name), pipe.SScan(ctx, key.name, 0, "", sampleMembers)
		case "string":
			sizes[i], heads[i] = pipe.StrLen(ctx, key.name), pipe.GetRange(ctx, key.name, 0, headBytes-1)
		}
	}
	err := run(ctx, pipe)
	for i, key := range keys {
		switch {
		case heads[i] != nil:
			key.size = sizes[i].Val()
			key.kind, key.number = classify(heads[i].Val())
		case samples[i] != nil:
			key.size = sizes[i].Val()
			members, _ := samples[i].Val()
			for j := 0; j < len(members) && key.members == ""; j++ {
				key.members = rediskey.Recognize([]byte(members[j]))
			}
		}
	}
	return err
}

// classify tells a string's type by its start. Text needs a few bytes, since the bitmap of user 1 alone is "@".
func classify(head string) (kind string, number int64) {
	number, err := strconv.ParseInt(head, 10, 64)
	isPrintable := !strings.ContainsFunc(head, func(r rune) bool { return r < ' ' || r > '~' })
	switch {
	case strings.HasPrefix(head, hll.Magic):
		return Sketch, 0
	case err == nil:
		return Counter, number
	case len(head) >= 4 && isPrintable, len(head) > 4 && strings.HasPrefix(head, `{"`), len(head) > 4 && rediskey.Recognize([]byte(head)).Family() == rediskey.JDK:
		return text, 0
	}
	return Bitmap, 0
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
