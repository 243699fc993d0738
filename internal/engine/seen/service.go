// Package seen is the engine's seen filters. A filter remembers exactly which items each subject has seen, such as
// the posts that a user has been shown. Checking and marking are one guarded write, so two callers never both get
// the same item. Package deck builds on it.
package seen

import (
	"cmp"
	"context"
	"math"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/memory/cache"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// Noun names the kind in references.
const Noun = "seen filter"

const (
	forever    = "forever"
	cacheBytes = 64 << 20
)

type state struct {
	stored.SeenSettings
	// Horizon is the first day that was still kept when keep last changed. A longer keep revives nothing.
	Horizon int64 `json:"horizon"`
}

type record = catalog.Record[state]

// Service is the seen filters of one store. It is safe for concurrent use.
type Service struct {
	filters    *catalog.Table[state]
	dictionary *idset.Dictionary
	// cache has pages by their names. A page never changes and its name is never used again, so the cache cannot be stale.
	cache *cache.Cache[string, *run]
}

// New returns the service of a catalog.
func New(c *catalog.Catalog, dictionary *idset.Dictionary) *Service {
	v := &Service{dictionary: dictionary, cache: cache.New[string, *run](cacheBytes)}
	v.filters = catalog.NewTable(c, catalog.Kind[state]{
		Noun: Noun, Records: catalog.Shared + "s", Groups: catalog.GroupsOf[state](headKeys, pageKeys), Expire: v.expire,
	})
	return v
}

// keepDays returns 0 for forever.
func keepDays(keep string) (int64, error) {
	if keep == forever || keep == "" {
		return 0, nil
	}
	length, ok := period.ParseLength(keep, "d", "w")
	if !ok || length.Count == 0 || length.Count > math.MaxUint16 {
		return 0, api.InvalidSetting("keep", "cannot read %.40q: want forever, or whole days such as 1d, 30d or 4w", keep)
	}
	return length.Seconds() / period.DaySeconds, nil
}

// Filter is a seen filter as it was at one moment.
type Filter struct {
	catalog      *catalog.Catalog
	cache        *cache.Cache[string, *run]
	incarnation  string
	heads, pages string // groups
	// Days are in UTC. The horizon is the first whose marks still hold.
	today, horizon, keep int64
}

func (v *Service) filterOf(r *record) (*Filter, error) {
	f := &Filter{
		catalog: v.filters.Catalog, cache: v.cache, incarnation: r.Incarnation, heads: r.Group(headKeys), pages: r.Group(pageKeys),
		today: v.filters.Now().Unix() / period.DaySeconds, horizon: max(r.State.Horizon, unmarked+1),
	}
	var err error
	f.keep, err = keepDays(r.State.Keep)
	if f.keep > 0 {
		f.horizon = max(f.horizon, f.today-f.keep)
	}
	return f, err
}

// Open returns a filter for one call.
func (v *Service) Open(ctx context.Context, name string) (*Filter, error) {
	r, err := v.filters.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	return v.filterOf(r)
}

// Require refuses the name of a filter that is not there.
func (v *Service) Require(ctx context.Context, name string) error {
	_, err := v.filters.Require(ctx, name)
	return err
}

func show(r *record) api.SeenFilter {
	return api.SeenFilter{Name: r.Name, SeenSettings: api.SeenSettings(r.State.SeenSettings)}
}

// Put makes a filter, or changes its keep.
func (v *Service) Put(ctx context.Context, name string, settings api.SeenSettings) (api.SeenFilter, error) {
	settings.Keep = cmp.Or(settings.Keep, forever)
	if _, err := keepDays(settings.Keep); err != nil {
		return api.SeenFilter{}, err
	}
	r, err := v.filters.Put(ctx, name, func(old *record, _ *store.Write) (state, error) {
		f, err := v.filterOf(old)
		return state{SeenSettings: stored.SeenSettings(settings), Horizon: f.horizon}, err
	})
	return show(r), err
}

// Get returns a filter's settings.
func (v *Service) Get(ctx context.Context, name string) (api.SeenFilter, error) {
	return catalog.ShowOne(ctx, v.filters, name, show)
}

// List returns the filters in the order of their names.
func (v *Service) List(ctx context.Context) ([]api.SeenFilter, error) {
	return catalog.ShowAll(ctx, v.filters, show)
}

// Delete removes a filter that no deck uses.
func (v *Service) Delete(ctx context.Context, name string) error { return v.filters.Delete(ctx, name) }
