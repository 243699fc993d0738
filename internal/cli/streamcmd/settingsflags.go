package streamcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/engine/stream"
)

// SettingsFlags are a stream's settings. The time field and the zone are the caller's to register.
type SettingsFlags struct {
	ID, by, normalize, keep, feed []string
	mode, link, serializer        string
	exactBelow, maxValues         int
	web                           webFlags
}

// registerChangeable registers those that an existing stream can take.
func (f *SettingsFlags) registerChangeable(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.by, "by", nil, "a dimension's `fields`; repeat it for several dimensions")
	flags.StringSliceVar(&f.keep, "keep", nil, "how long to keep each grain, as `GRAIN=TIME` (default: hour=7d,day=forever,month=forever)")
	flags.StringVar(&f.serializer, "serializer", "", "the `kind` of wrapping that a Redis client gives ids: jdk, jdk-long, jdk-int, json, json-php, php or php-int")
	flags.StringArrayVar(&f.feed, "feed", nil, "count what Redis clients add to the keys of this `pattern`, such as 'uv:{page}:{date}'; repeat it for several, or give '' for none")
	flags.IntVar(&f.maxValues, "max-values", 0, "cap a dimension at `N` values a day (default: 100000)")
}

func (f *SettingsFlags) Register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.ID, "id", nil, "an id's `fields`, which a comma composes; repeat it for several ids (default: id)")
	f.registerChangeable(cmd)
	flags.StringVar(&f.mode, "mode", "", "the `mode`: approx or exact (default: approx)")
	flags.IntVar(&f.exactBelow, "exact-below", 0, "an approx cell is exact up to `N` ids (default: 1500)")
	flags.StringArrayVar(&f.normalize, "normalize", nil, "id `rules` for all ids, or as ID=RULES for one")
	flags.StringVar(&f.link, "link", "", "add the id person, from two ids given as `ANONYMOUS=KNOWN`")
	usage.CompleteWith(cmd, "mode", api.ModeApprox, api.ModeExact)
}

// Existing returns a stream's settings if it is there, and refuses an --id that it lacks.
func (f *SettingsFlags) Existing(ctx context.Context, c ops.Operations, name string) (s api.StreamSettings, isNew bool, err error) {
	if s, err = c.StreamSettings(ctx, name); errors.Is(err, api.ErrNotFound) {
		return s, true, nil
	}
	for _, id := range f.ID {
		if err == nil && stream.IndexOf(s.ID, id) < 0 {
			err = fmt.Errorf("the stream %q has the ids %q, and %q cannot be added to them; name a new stream, or delete this one", name, s.ID, id)
		}
	}
	return s, false, err
}

// Apply returns settings with what the flags say put in, and any dimensions added.
func (f *SettingsFlags) Apply(cmd *cobra.Command, s api.StreamSettings) (api.StreamSettings, error) {
	changed := cmd.Flags().Changed
	if slices.ContainsFunc(f.ID, func(id string) bool { return stream.IndexOf(s.ID, id) < 0 }) {
		s.ID = f.ID
	}
	for _, dimension := range f.by {
		if stream.IndexOf(s.By, dimension) < 0 {
			s.By = append(slices.Clip(s.By), dimension)
		}
	}
	for _, entry := range f.keep {
		grain, length, _ := strings.Cut(entry, "=")
		setting := map[string]*string{"hour": &s.Keep.Hour, "day": &s.Keep.Day, "month": &s.Keep.Month}[grain]
		if setting == nil || length == "" {
			return s, usage.WrongFlag("keep", fmt.Errorf("cannot read %q: want such as hour=7d, day=400d or month=forever", entry))
		}
		*setting = length
	}
	if changed("feed") {
		s.Feed = slices.DeleteFunc(slices.Clone(f.feed), func(pattern string) bool { return pattern == "" })
	}
	if changed("max-values") {
		s.MaxValues = &f.maxValues
	}
	if changed("exact-below") {
		s.ExactBelow = &f.exactBelow
	}
	if changed("mode") {
		s.Mode = f.mode
	}
	if changed("serializer") {
		s.Serializer = f.serializer
	}
	if changed("link") {
		anonymous, known, _ := strings.Cut(f.link, "=")
		s.Link = &api.Link{Anonymous: anonymous, Known: known}
	}
	s, err := stream.Complete(f.web.apply(cmd, s))
	if err == nil && changed("normalize") {
		s.Normalize = f.rules(s.ID)
		s, err = stream.Complete(s)
	}
	if err != nil {
		return s, usage.Wrong(err)
	}
	return s, nil
}

func (f *SettingsFlags) rules(ids []string) map[string][]string {
	rules := map[string][]string{}
	for _, entry := range f.normalize {
		targets := ids
		// A rule's own text may have a = after its colon.
		if id, list, ok := strings.Cut(entry, "="); ok && !strings.Contains(id, ":") {
			targets, entry = []string{id}, list
		}
		for _, id := range targets {
			rules[id] = append(rules[id], strings.Split(entry, ",")...)
		}
	}
	return rules
}
