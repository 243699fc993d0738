// Package seen remembers, exactly, which items each subject has seen. Checking and
// marking are one guarded write, so two callers never both get the same item.
package seen

import (
	"cmp"
	"context"
	"strconv"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/memory/cache"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

const (
	forever    = "forever"
	cacheBytes = 64 << 20
)

type state struct {
	api.SeenSettings
	// Horizon is the first day that was still kept when keep last changed. A longer keep revives nothing.
	Horizon int64 `json:"horizon"`
}

type record = catalog.Record[state]

// Service is the seen filters of one store. It is safe for concurrent use.
type Service struct {
	filters    *catalog.Table[state]
	dictionary *idset.Dictionary
	// cache has pages by their names. They never change and their ids are random, so it holds whatever other servers do.
	cache *cache.Cache[string, *run]
}

// New returns the service of a catalog.
func New(c *catalog.Catalog, dictionary *idset.Dictionary) *Service {
	return &Service{filters: catalog.NewTable[state](c, 's', "seen filter"), dictionary: dictionary, cache: cache.New[string, *run](cacheBytes)}
}

// keepDays returns 0 for forever.
func keepDays(keep string) (int64, error) {
	if keep == forever || keep == "" {
		return 0, nil
	}
	n, err := strconv.ParseUint(keep[:len(keep)-1], 10, 16)
	unit := map[byte]int64{'d': 1, 'w': 7}[keep[len(keep)-1]]
	if err != nil || n == 0 || unit == 0 {
		return 0, api.InvalidSetting("keep", "cannot read %.40q: want forever, or whole days such as 1d, 30d or 4w", keep)
	}
	return int64(n) * unit, nil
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
		catalog: v.filters.Catalog, cache: v.cache, incarnation: r.Incarnation, heads: r.Group(catalog.ByID, headKind), pages: r.Group(catalog.ByID, pageKind),
		today: v.filters.Now().Unix() / period.DaySeconds, horizon: max(r.State.Horizon, unmarked+1),
	}
	var err error
	if f.keep, err = keepDays(r.State.Keep); f.keep > 0 {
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
	_, err := v.filters.Named(ctx, name)
	return err
}

func show(r *record) api.SeenFilter {
	return api.SeenFilter{Name: r.Name, SeenSettings: r.State.SeenSettings}
}

// Put makes a filter, or changes its keep.
func (v *Service) Put(ctx context.Context, name string, settings api.SeenSettings) (api.SeenFilter, error) {
	settings.Keep = cmp.Or(settings.Keep, forever)
	if _, err := keepDays(settings.Keep); err != nil {
		return api.SeenFilter{}, err
	}
	r, err := v.filters.Put(ctx, name, func(old *record, _ *store.Write) (state, error) {
		f, err := v.filterOf(old)
		return state{SeenSettings: settings, Horizon: f.horizon}, err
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

// Delete removes a filter that has no users.
func (v *Service) Delete(ctx context.Context, name string, users catalog.Users) error {
	return v.filters.Delete(ctx, name, func(r *record) []string {
		return []string{r.Group(catalog.ByID, headKind), r.Group(catalog.ByID, pageKind)}
	}, users)
}
