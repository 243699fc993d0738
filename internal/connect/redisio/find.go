package redisio

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/render"
)

// Scan finds the keys, and reports whether a new stream should be approx. It fails if there is no key, or if
// the keys seem to mean something other than the Importer has been told. Each call starts a new import.
func (im *Importer) Scan(ctx context.Context) (wantsApprox bool, err error) {
	im.pass = pass{skips: skips{warn: im.Warn}}
	defer im.sumUp()
	if im.within, err = newTimeRange(im.Since, im.Until, im.Zone); err != nil {
		return false, err
	}
	if err := im.findKeys(ctx); err != nil {
		return false, err
	}
	// In the order of time, a write goes to few of the stream's cells.
	slices.SortStableFunc(im.keys, func(a, b *sourceKey) int { return strings.Compare(a.period, b.period) })
	for keys := range slices.Chunk(im.keys, pipelineKeys) {
		if err := inspect(ctx, im.Redis, keys); err != nil {
			return false, fmt.Errorf("read from Redis: %w", err)
		}
	}
	if err := im.noticeCheckIns(); err != nil {
		return false, err
	}
	im.keepRightTypes()
	return im.Type == Counter || slices.ContainsFunc(im.keys, isSketch), im.noticeSerializer()
}

func (im *Importer) findKeys(ctx context.Context) error {
	names, err := scanNames(ctx, im.Redis, im.Pattern.Glob(), func(name string) bool {
		return im.Pattern.IsNear(name) || !errors.Is(matchError(im.Pattern, name), rediskey.ErrNoMatch)
	})
	if err != nil {
		return fmt.Errorf("scan Redis: %w", err)
	}
	var near []string
	for _, name := range names {
		key, err := im.match(name)
		switch {
		case errors.Is(err, rediskey.ErrNoMatch):
			near = append(near, name)
		case err != nil:
			im.skip(name, err.Error())
		case im.within.takes(key.period, im.Bit == BitDay):
			im.keys = append(im.keys, key)
		default:
			im.outside++
		}
	}
	switch {
	case len(names) == 0:
		return errors.New("no key fits the pattern; check it, and the database's number in the URL")
	case len(near) == len(names):
		return fmt.Errorf("no key fits the pattern; one that comes near is %.200q", shown(near[0]))
	case len(im.keys) == 0 && im.outside > 0:
		return fmt.Errorf("none of the %s keys that fit the pattern is wholly within --since and --until", render.Grouped(im.outside))
	case len(near) > 0:
		im.Warn(fmt.Sprintf("passed over keys that nearly fit the pattern: %s, such as %.200q", render.Grouped(int64(len(near))), shown(near[0])))
	}
	return nil
}

func matchError(p *rediskey.Pattern, name string) error {
	_, _, err := p.Match(name)
	return err
}

// datedValue finds a date that stands as a part of a key by itself, and not within a page's address.
var datedValue = sync.OnceValue(func() *regexp.Regexp {
	const dashed, compact = `(19|20)\d\d-\d\d?(-\d\d?)?`, `(19|20)\d\d[01]\d([0-3]\d)?`
	return regexp.MustCompile(`(^|:)` + dashed + `(:|$)|:` + compact + `(:|$)|^` + compact + `:`)
})

func (im *Importer) match(name string) (key *sourceKey, err error) {
	key = &sourceKey{name: name}
	if key.period, key.values, err = im.Pattern.Match(name); err != nil {
		return nil, err
	}
	switch {
	case im.Bit == BitDay:
		return key, im.placeCheckIns(key)
	case key.period != "":
	case slices.ContainsFunc(key.values, datedValue().Match):
		return nil, rediskey.ErrNoMatch // uv:{page} is not meant for uv:home:2026-07-01
	default:
		key.period = im.Period
	}
	return key, nil
}

func (im *Importer) keepRightTypes() {
	found := map[string]int{}
	for _, key := range im.keys {
		found[key.kind]++
	}
	if im.Type == Bitmap && im.Bit == "" && found[Counter] > found[Bitmap] {
		im.Warn("most of these strings are decimal numbers, and as bitmaps their digits become ids; if INCR wrote them, give --type counter")
	}
	im.keys = slices.DeleteFunc(im.keys, func(key *sourceKey) bool {
		if key.isString() && im.wantedType() == Bitmap {
			key.kind = Bitmap
		}
		err := im.checkType(key, found)
		if err != nil {
			im.skip(key.name, err.Error())
		}
		return err != nil
	})
}

func (im *Importer) wantedType() string {
	if im.Bit != "" {
		return Bitmap
	}
	return im.Type
}

// checkType is wary of strings, since any string can be read as a bitmap.
func (im *Importer) checkType(key *sourceKey, found map[string]int) error {
	wanted := im.wantedType()
	switch {
	case key.kind == gone:
		return errGone
	case key.kind != text && !slices.Contains(Types(), key.kind):
		return fmt.Errorf("it is a %s, not a HyperLogLog, a bitmap, a Set or a counter", key.kind)
	case wanted != "" && key.kind != wanted:
		return fmt.Errorf("it is not of the --type %s", wanted)
	case wanted == "" && (key.kind == text || key.kind == Counter) && found[Bitmap] > found[key.kind]:
		return errors.New("it reads as text, but stands among bitmaps; if it is one too, give --type bitmap")
	case wanted == "" && key.kind == Counter:
		return errors.New("it is a counter; --type counter imports it as the events of its period")
	case key.kind == text:
		return errors.New("it holds text, which has no ids to import")
	case wanted == "" && key.kind == Bitmap && (found[Sketch] > 0 || found[Set] > found[Bitmap]):
		return errors.New("it is a string with no HyperLogLog's header, among keys of other types; if it is a bitmap, give --type bitmap")
	case key.kind == Counter && key.number < 0:
		return errors.New("it is a counter below zero")
	case key.kind == Sketch && key.size > hll.MaxEncodedBytes:
		return fmt.Errorf("%w: it has %d bytes", hll.ErrCorrupt, key.size)
	}
	return nil
}

// noticeSerializer fails on ids that seem to be wrapped, which would never equal those of events. A sketch's
// members cannot be seen, but a client that wraps the key's name most likely wraps them too.
func (im *Importer) noticeSerializer() error {
	if im.Serializer != "" || im.AsTheyAre {
		return nil
	}
	for _, key := range im.keys {
		_, ofName := rediskey.Name(key.name)
		switch {
		case key.members != "":
			return fmt.Errorf("the members of %.200q %s", shown(key.name), serializerAdvice(key.members))
		case isSketch(key) && ofName != "":
			return fmt.Errorf("the name of the HyperLogLog %.200q was written by the serializer %s, so its ids most likely were too, and cannot be unwrapped; "+
				"give --serializer %s, so that the stream hashes new ids the same way, or --serializer none if PFADD got plain ids",
				shown(key.name), ofName, kindsOf(ofName))
		}
	}
	return nil
}

func serializerAdvice(s rediskey.Serializer) string {
	if !slices.Contains(rediskey.SerializerNames(), string(s)) {
		return fmt.Sprintf("were written by %s, which cannot be read; --serializer none takes their bytes as they are", s)
	}
	return fmt.Sprintf("were written by a serializer; give --serializer %s to read the ids in them, or --serializer none to take their bytes as they are", s)
}

// kindsOf lists the serializers of a family, which matter only for sketches.
func kindsOf(s rediskey.Serializer) string {
	return map[rediskey.Serializer]string{
		rediskey.JDK:  "jdk for Strings, jdk-long for Longs or jdk-int for Integers",
		rediskey.JSON: "json for Jackson's strings, json-php for phpredis's, or none for integers",
		rediskey.PHP:  "php for strings or php-int for integers",
	}[s.Family()]
}
