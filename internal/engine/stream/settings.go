package stream

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/period"
)

// Limits.
const (
	MaxValueBytes = 1 << 10 // of an id or a dimension's value
	MaxNameBytes  = 200     // of a field
	MaxRows       = 100_000
	// MaxWindowValues bounds a query's memory, which has each value of its dimension.
	MaxWindowValues = 4_000_000

	maxIDs, maxDimensions, maxFields = 8, 32, 8
	maxExactBelow, maxMaxValues      = 100_000, 1_000_000
)

// PersonID is the id that a link adds.
const PersonID = "person"

const forever = "forever"

// Complete checks settings, and returns them with their defaults and in one spelling.
func Complete(s api.StreamSettings) (_ api.StreamSettings, err error) {
	if s.ID == nil {
		s.ID = []string{"id"}
	}
	if s.ID, err = completeNames("id", s.ID, 1, maxIDs); err != nil {
		return s, err
	}
	if s.By, err = completeNames("by", s.By, 0, maxDimensions); err != nil {
		return s, err
	}
	s.Time, s.Mode = cmp.Or(strings.TrimSpace(s.Time), "time"), cmp.Or(s.Mode, api.ModeApprox)
	s.ExactBelow, s.MaxValues = cmp.Or(s.ExactBelow, new(1500)), cmp.Or(s.MaxValues, new(100_000))
	s.Keep = api.Keep{Hour: cmp.Or(s.Keep.Hour, "7d"), Day: cmp.Or(s.Keep.Day, forever), Month: cmp.Or(s.Keep.Month, forever)}
	zone, err := period.LoadZone(s.TZ)
	if err != nil {
		return s, api.InvalidSetting("tz", "%w", err)
	}
	s.TZ = zone.String()
	if _, err := parseKeep(s.Keep); err != nil {
		return s, err
	}
	switch {
	case len(s.Time) > MaxNameBytes:
		return s, api.InvalidSetting("time", "a field's name has at most %d bytes", MaxNameBytes)
	case s.Mode != api.ModeApprox && s.Mode != api.ModeExact:
		return s, api.InvalidSetting("mode", "%q is not approx or exact", s.Mode)
	case *s.ExactBelow < 0 || *s.ExactBelow > maxExactBelow:
		return s, api.InvalidSetting("exact_below", "%d is not from 0 to %d", *s.ExactBelow, maxExactBelow)
	case *s.MaxValues < 1 || *s.MaxValues > maxMaxValues:
		return s, api.InvalidSetting("max_values", "%d is not from 1 to %d", *s.MaxValues, maxMaxValues)
	}
	if s.Normalize, err = completeRules(s.ID, s.Normalize); err != nil {
		return s, err
	}
	serializer, err := rediskey.ParseSerializer(s.Serializer)
	if err != nil {
		return s, api.InvalidSetting("serializer", "%w", err)
	}
	s.Serializer = string(serializer)
	if s.Web, err = completeWeb(s); err != nil {
		return s, err
	}
	if err := completeFeeds(&s); err != nil {
		return s, err
	}
	s.Link, err = completeLink(s.ID, s.Link)
	return s, err
}

// Fields returns the fields that an id or a dimension is composed of.
func Fields(name string) []string {
	fields := strings.Split(name, ",")
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	return fields
}

// identity is the same for the same fields in any order and letter case.
func identity(fields []string) string {
	folded := make([]string, len(fields))
	for i, field := range fields {
		folded[i] = strings.ToLower(field)
	}
	slices.Sort(folded)
	return strings.Join(slices.Compact(folded), ",")
}

// IndexOf finds an id or a dimension, or returns -1.
func IndexOf(names []string, name string) int {
	wanted := identity(Fields(name))
	return slices.IndexFunc(names, func(known string) bool { return identity(Fields(known)) == wanted })
}

func completeNames(setting string, names []string, least, most int) ([]string, error) {
	if len(names) < least || len(names) > most {
		return nil, api.InvalidSetting(setting, "it has %d entries, want %d to %d", len(names), least, most)
	}
	complete := []string{}
	for _, name := range names {
		fields := Fields(name)
		if len(fields) > maxFields || slices.ContainsFunc(fields, func(field string) bool { return field == "" || len(field) > MaxNameBytes }) {
			return nil, api.InvalidSetting(setting, "%.100q is not 1 to %d fields of 1 to %d bytes", name, maxFields, MaxNameBytes)
		}
		if IndexOf(complete, name) >= 0 || strings.Count(identity(fields), ",") != len(fields)-1 {
			return nil, api.InvalidSetting(setting, "%q is a repeat", name)
		}
		if setting == "by" && strings.Contains(name, "=") {
			return nil, api.InvalidSetting("by", "%q has a =, so no where could name it", name)
		}
		complete = append(complete, strings.Join(fields, ","))
	}
	return complete, nil
}

func completeRules(ids []string, given map[string][]string) (map[string][]string, error) {
	complete := map[string][]string{}
	for _, id := range slices.Sorted(maps.Keys(given)) {
		at := IndexOf(ids, id)
		if at < 0 || complete[ids[at]] != nil {
			return nil, api.InvalidSetting("normalize", "%q is repeated, or not one of the ids %q", id, ids)
		}
		rules, err := idrule.Parse(given[id])
		if err != nil || len(rules) > maxFields {
			return nil, api.InvalidSetting("normalize", "%w", cmp.Or(err, fmt.Errorf("an id has at most %d rules", maxFields)))
		}
		if len(rules) > 0 {
			complete[ids[at]] = rules.Names()
		}
	}
	return complete, nil
}

func completeLink(ids []string, link *api.Link) (*api.Link, error) {
	if link == nil {
		return nil, nil
	}
	anonymous, known := IndexOf(ids, link.Anonymous), IndexOf(ids, link.Known)
	if anonymous < 0 || known < 0 || anonymous == known || IndexOf(ids, PersonID) >= 0 {
		return nil, api.InvalidSetting("link", "anonymous and known must be two of the ids %q, and no id may be named %s", ids, PersonID)
	}
	return &api.Link{Anonymous: ids[anonymous], Known: ids[known]}, nil
}

// parseKeep returns seconds for each grain, or -1 for forever.
func parseKeep(keep api.Keep) (seconds [grainCount]int64, err error) {
	for g, text := range []string{keep.Hour, keep.Day, keep.Month} {
		length, ok := period.ParseLength(text, "h", "d", "w")
		seconds[g] = length.Seconds()
		if text == forever {
			seconds[g] = -1
		} else if !ok || seconds[g] > 100*366*period.DaySeconds {
			return seconds, api.Invalid("keep.%s: cannot read %q: want forever, or up to 100 years such as 36h, 7d or 4w", grains[g], text)
		}
	}
	return seconds, nil
}

// inherit returns the complete settings of a later PUT, with the old ones in place of defaults where they may change.
// So a start-up script that repeats a plain PUT never undoes a longer keep, which would destroy history.
func inherit(complete, given, old api.StreamSettings) api.StreamSettings {
	complete.Keep = api.Keep{
		Hour: cmp.Or(given.Keep.Hour, old.Keep.Hour), Day: cmp.Or(given.Keep.Day, old.Keep.Day), Month: cmp.Or(given.Keep.Month, old.Keep.Month),
	}
	complete.Web = cmp.Or(complete.Web, old.Web)
	complete.MaxValues = cmp.Or(given.MaxValues, old.MaxValues)
	if given.Feed == nil {
		complete.Feed = old.Feed
		_ = completeFeeds(&complete) // if they do not fit, some fixed setting differs, which change refuses
	}
	return complete
}

// change returns the settings after a later PUT. Dimensions keep their places, since those are in the keys.
func change(old, wanted api.StreamSettings) (api.StreamSettings, error) {
	next := old
	next.Keep, next.MaxValues, next.By = wanted.Keep, wanted.MaxValues, slices.Clone(old.By)
	next.Web = openWeb(wanted.Web)
	next.Feed = wanted.Feed
	next.Serializer = cmp.Or(wanted.Serializer, old.Serializer)
	for _, dimension := range wanted.By {
		if IndexOf(next.By, dimension) < 0 {
			next.By = append(next.By, dimension)
		}
	}
	for _, setting := range []struct {
		name string
		same bool
	}{
		{"id", slices.Equal(old.ID, wanted.ID)}, {"by", len(next.By) == len(wanted.By)}, {"time", old.Time == wanted.Time}, {"tz", old.TZ == wanted.TZ},
		{"mode", old.Mode == wanted.Mode}, {"exact_below", *old.ExactBelow == *wanted.ExactBelow},
		{"normalize", maps.EqualFunc(old.Normalize, wanted.Normalize, slices.Equal)}, {"link", reflect.DeepEqual(old.Link, wanted.Link)},
		{"serializer", old.Serializer == next.Serializer || old.Mode == api.ModeExact}, // an exact stream stores no hashes
	} {
		if !setting.same {
			return old, api.Errorf(api.ErrConflict, "the stream exists with another %q; only keep, max_values and web can change, and by can grow", setting.name)
		}
	}
	return next, nil
}
