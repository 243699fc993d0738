package stream

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/uniques-dev/uniques/api"
)

// The fields of the event that a hit becomes, beside the stream's first id.
const PageField, refererField = "page", "referer"

const maxOrigins = 100

// CounterSeconds is how old a counter may be.
const CounterSeconds = 5

// completeWeb spells each origin as a browser sends it.
func completeWeb(s api.StreamSettings) (*api.Web, error) {
	if s.Web == nil {
		return nil, nil
	}
	web := &api.Web{Origins: []string{}, Counter: s.Web.Counter}
	if len(s.Web.Origins) > maxOrigins || len(s.Web.Origins) == 0 && web.Counter {
		return nil, api.InvalidSetting("web", "it has %d origins, want 1 to %d", len(s.Web.Origins), maxOrigins)
	}
	for _, text := range s.Web.Origins {
		origin, err := parseOrigin(text)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(web.Origins, origin) {
			web.Origins = append(web.Origins, origin)
		}
	}
	// A page must not set the time, and its visitor must have a field to itself.
	fromPage := []string{PageField, refererField}
	isClash := IndexOf(fromPage, s.ID[0]) >= 0 || IndexOf(append(fromPage, s.ID[0]), s.Time) >= 0
	if len(web.Origins) > 0 && (isClash || len(Fields(s.ID[0])) > 1) {
		return nil, api.InvalidSetting("web", "the first id must be one field, and it, the time, page and referer must all be different fields")
	}
	return web, nil
}

func parseOrigin(text string) (string, error) {
	u, err := url.Parse(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "/"))
	isOrigin := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.String() == u.Scheme+"://"+u.Host
	if !isOrigin || len(text) > MaxValueBytes || strings.ContainsFunc(u.Host, func(r rune) bool { return r == '*' || r > unicode.MaxASCII }) {
		return "", api.InvalidSetting("web", "%.200q is not an origin: want such as https://blog.example, in ASCII, with no path and no *", text)
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(u.Host, usualPort), nil
}

// openWeb returns nil for a web with no origins, which is how a PUT closes a stream.
func openWeb(web *api.Web) *api.Web {
	if web == nil || len(web.Origins) == 0 {
		return nil
	}
	return web
}

// CheckOrigin fails unless a stream is open to the pages of an origin. Anyone may ask, so it does not tell whether the stream exists.
func (v *Service) CheckOrigin(ctx context.Context, name, origin string) error {
	// A stream that another server has closed is noticed by this one's next write.
	for _, load := range [...]func(context.Context, string) (*stream, error){v.cached, v.load} {
		s, err := load(ctx, name)
		switch {
		case errors.Is(err, api.ErrNotFound):
		case err != nil:
			return err
		case s.Settings.Web != nil && slices.Contains(s.Settings.Web.Origins, origin):
			return nil
		}
	}
	return api.Errorf(api.ErrForbidden, "no stream %.200q has the origin %.200q in its setting web", name, origin)
}

// Hit counts a page view, as of now. The caller has checked its origin.
func (v *Service) Hit(ctx context.Context, name string, hit api.Hit) error {
	if strings.TrimSpace(hit.Visitor) == "" {
		return api.InvalidSetting("visitor", "it is empty")
	}
	s, err := v.cached(ctx, name)
	if err != nil {
		return err
	}
	event := &api.Columns{
		Fields: []string{s.Settings.ID[0], PageField, refererField},
		Values: [][][]byte{{[]byte(hit.Visitor)}, {[]byte(hit.Page)}, {[]byte(hit.Referer)}},
	}
	reply, _, err := v.Ingest(ctx, name, api.Batch{Columns: event})
	if err == nil && reply.Rejected > 0 {
		return api.Invalid("the hit was rejected: %s", reply.Errors[0].Reason)
	}
	return err
}

// Counter returns the totals of a stream that has made them public, and those of a page unless that is empty.
func (v *Service) Counter(ctx context.Context, name, page string) (counter api.Counter, err error) {
	s, err := v.load(ctx, name)
	switch {
	case err != nil && !errors.Is(err, api.ErrNotFound):
		return counter, err
	case err != nil || s.Settings.Web == nil || !s.Settings.Web.Counter:
		return counter, api.Errorf(api.ErrForbidden, "no stream %.200q has counter in its setting web", name)
	case len(page) > MaxValueBytes:
		return counter, api.InvalidSetting("page", "it has %d bytes, and the limit is %d", len(page), MaxValueBytes)
	}
	counter.Site, err = v.recentTotal(ctx, s, "")
	if err != nil || page == "" || IndexOf(s.Settings.By, PageField) < 0 {
		return counter, err
	}
	ofPage, err := v.recentTotal(ctx, s, page)
	counter.Page = &ofPage
	return counter, err
}

func (v *Service) recentTotal(ctx context.Context, s *stream, page string) (api.CounterTotal, error) {
	// The callers share one count, so it must not end with the first of them.
	ctx = context.WithoutCancel(ctx)
	return v.totals.get(s.Incarnation+page, v.now().Unix(), func() (api.CounterTotal, error) {
		ctx, cancel := context.WithTimeout(ctx, commitTimeout)
		defer cancel()
		return whole(ctx, func(ctx context.Context) (api.CounterTotal, error) { return v.total(ctx, s.Name, page) })
	})()
}

func (v *Service) total(ctx context.Context, name, page string) (total api.CounterTotal, err error) {
	var selection api.Selection
	if page != "" {
		selection.Where = []string{PageField + "=" + page}
	}
	var c counting
	if c.scope, err = v.newScope(ctx, name, selection, nil, months); err != nil {
		return total, err
	}
	var reply api.CountReply
	_, err = c.addTotal(&reply)
	total = api.CounterTotal{Events: reply.Total.MinEvents, Uniques: reply.Total.Uniques, Exact: reply.Total.Exact}
	if reply.Total.Events != nil {
		total.Events = *reply.Total.Events
	}
	return total, err
}

// recentTotals makes each total once in CounterSeconds, however many ask for it. The zero value is ready.
type recentTotals struct {
	mu     sync.Mutex
	since  int64
	byName map[string]func() (api.CounterTotal, error)
}

// get returns a function that calls count only if nobody has done so lately under this name.
func (r *recentTotals) get(name string, now int64, count func() (api.CounterTotal, error)) func() (api.CounterTotal, error) {
	const maxTotals = 10_000
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byName == nil || now < r.since || now >= r.since+CounterSeconds {
		r.since, r.byName = now, map[string]func() (api.CounterTotal, error){}
	}
	if known := r.byName[name]; known != nil {
		return known
	}
	if len(r.byName) < maxTotals {
		count = sync.OnceValues(count)
		r.byName[name] = count
	}
	return count
}
