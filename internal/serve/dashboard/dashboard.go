package dashboard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/period"
)

// Engine is the operations, and what only the dashboard asks. Package engine documents both.
type Engine interface {
	ops.Operations
	Kept(ctx context.Context, name string) (stream.Kept, error)
	LastClaim(ctx context.Context, campaign string) (time.Time, error)
}

// usualPause is the least time between two refreshes of a page.
const usualPause = 3 * time.Second

// Dashboard serves every view at one path. Its caller decides who may see it.
type Dashboard struct {
	API Engine
	Now func() time.Time
	// NeedsToken is whether the server has tokens, so that visitors sign in and out.
	NeedsToken bool
}

// page is all that one view shows. Its parts are nil unless the view has them.
type page struct {
	Title, Message string
	Time, Zone     string        // when the numbers were read
	Pause          time.Duration // between refreshes; 0 for none
	IsLive         bool
	CanSignOut     bool
	Streams, IDs   *menu
	Places         []choice // to look an id up in
	Tabs, Pers     []choice
	Range          *rangePicker
	Filters        []choice
	Notes          []string // on what is shown in place of what was asked for
	CSV            string
	StartsCSV      bool // the download begins by itself
	caveats

	SignIn     *signIn
	Start      *start
	Overview   *overview
	Values     *allValues
	Retention  *retention
	Lifecycle  *lifecycle
	Frequency  *frequency
	Stickiness *stickiness
	Overlap    *overlap
	Why        *why
	Lookup     *lookup
	Campaigns  *campaigns
	Storage    *storage
}

// visit is one request while its page is made.
type visit struct {
	*Dashboard
	page
	ctx      context.Context
	origin   string
	address  address
	now      time.Time
	streams  []api.Stream
	channels []api.Channel

	// These are set in the views of a stream.
	stream    api.Stream
	zone      *time.Location
	id        string
	where     []string
	kept      stream.Kept
	last      string // the preset in force, if any
	within    timeRange
	dataStart int64
	csv       *csvFile
}

// view is a tab of the dashboard.
type view struct {
	name, title          string
	ofStream, needsExact bool
	fill                 func(v *visit) error
}

var views = []view{
	{"", "Overview", true, false, (*visit).fillOverview},
	{"retention", "Retention", true, true, (*visit).fillRetention},
	{"lifecycle", "Lifecycle", true, true, (*visit).fillLifecycle},
	{"frequency", "Frequency", true, true, (*visit).fillFrequency},
	{"stickiness", "Stickiness", true, false, (*visit).fillStickiness},
	{"overlap", "Overlap", true, false, (*visit).fillOverlap},
	{"lookup", "Look up", true, true, (*visit).fillLookup},
	{"campaigns", "Campaigns", false, false, (*visit).fillCampaigns},
	{"storage", "Storage", false, false, (*visit).fillStorage},
}

// mistake is an error in the address, of the same kind as the API's.
func mistake(status int, format string, args ...any) error {
	return &api.Error{Status: status, Kind: api.KindFor(status), Detail: fmt.Sprintf(format, args...)}
}

// isRefusal reports whether the API found a question to be one that it cannot answer.
func isRefusal(err error) bool { return errors.Is(err, api.ErrInvalid) }

func (d *Dashboard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v := &visit{Dashboard: d, ctx: r.Context(), origin: "http://" + r.Host, now: d.Now(), zone: time.UTC}
	v.Pause = usualPause
	if IsHTTPS(r) {
		v.origin = "https://" + r.Host
	}
	v.origin += pathPrefix(r)
	if r.URL.RawQuery == "check" {
		v.check(w)
		return
	}
	view, err := v.open(r.URL.RawQuery)
	if err == nil && v.Start == nil {
		err = view.fill(v)
	}
	if err == nil && v.Start == nil && v.address.Has("download") {
		if err = v.download(w); err == nil {
			return
		}
	}
	status := http.StatusOK
	if err != nil && (!errors.Is(err, errNothingKept) || v.address.Has("download")) {
		status, v.Message, v.IsLive = statusFor(err), err.Error(), false
	}
	if v.StartsCSV {
		w.Header().Set("Refresh", "0; url="+v.CSV)
	}
	v.Time, v.Zone, v.CanSignOut = v.now.In(v.zone).Format("2 Jan 15:04:05"), v.zone.String(), d.NeedsToken
	v.write(w, status)
}

func statusFor(err error) int {
	if errors.Is(err, errNothingKept) {
		return http.StatusUnprocessableEntity
	}
	return api.StatusFor(err)
}

// check tells a page, between two refreshes, that it is still signed in and that the store answers.
func (v *visit) check(w http.ResponseWriter) {
	setHeaders(w, "text/plain")
	if _, err := v.API.Streams(v.ctx); err != nil {
		w.WriteHeader(api.StatusFor(err))
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

// pathPrefix returns the path under which a proxy says that it serves the dashboard, for the lines to copy.
func pathPrefix(r *http.Request) string {
	return strings.TrimSuffix(path.Join("/", r.Header.Get("X-Forwarded-Prefix")), "/")
}

// IsHTTPS also believes a proxy, since a false claim harms only the one who makes it.
func IsHTTPS(r *http.Request) bool {
	return r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
}

func (p *page) write(w http.ResponseWriter, status int) {
	var body bytes.Buffer
	if err := templates().ExecuteTemplate(&body, "dashboard", p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	setHeaders(w, "text/html")
	w.Header().Set("Content-Length", strconv.Itoa(body.Len()))
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // it fails only if the caller has gone
}

// open reads the address. It fills in the ways to other views first, so that a message is not a dead end.
func (v *visit) open(query string) (current view, err error) {
	values, queryErr := url.ParseQuery(query)
	if v.streams, err = v.API.Streams(v.ctx); err != nil {
		return current, err
	}
	if v.channels, err = v.API.Channels(v.ctx); err != nil {
		return current, err
	}
	v.address, v.IsLive, v.StartsCSV = address{values}.without(thenDownload), true, values.Has(thenDownload)
	name := v.address.Get("stream")
	if at := slices.IndexFunc(v.streams, func(s api.Stream) bool { return s.Name == name || name == "" }); at >= 0 {
		v.stream = v.streams[at]
		v.address = v.address.with("stream", v.stream.Name)
	}
	if at := slices.IndexFunc(views, func(w view) bool { return w.name == v.address.Get("view") }); at >= 0 {
		current = views[at]
	}
	if current.name == whyView.name && v.address.Has("channel") {
		current = whyView
	}
	if current.name == whyView.name && len(v.channels) > 0 {
		v.Places = v.lookupPlaces()
	}
	v.Tabs, v.CSV = v.tabs(), v.address.with("download", "csv").link()
	v.Title = current.title
	if current.ofStream && len(v.streams) > 0 {
		v.Streams = v.streamMenu(current)
	}
	switch {
	case queryErr != nil:
		return current, mistake(http.StatusBadRequest, "cannot read the address: %v", queryErr)
	case current.fill == nil:
		return current, mistake(http.StatusNotFound, "there is no view %.100q", v.address.Get("view"))
	case !current.ofStream:
		return current, nil
	case v.stream.Name == "" && name != "":
		return current, mistake(http.StatusNotFound, "there is no stream %.200q", name)
	case v.stream.Name == "":
		v.Start = v.firstSteps()
		return current, nil
	case current.needsExact && v.stream.Mode != api.ModeExact:
		return current, mistake(http.StatusUnprocessableEntity, "this view needs an exact stream; %.200q is approx, and does not keep who came", v.stream.Name)
	}
	return current, v.openStream()
}

// tabs leads to the first exact stream from those views that this one cannot have. With none, Look up leads to a channel.
func (v *visit) tabs() (tabs []choice) {
	exact := slices.IndexFunc(v.streams, func(s api.Stream) bool { return s.Mode == api.ModeExact })
	for _, view := range views {
		to := v.address.keeping("stream", "id", "where", "last", "from", "to")
		switch {
		case !view.needsExact || v.stream.Mode == api.ModeExact:
		case exact >= 0:
			to = to.keeping(rangeParameters...).with("stream", v.streams[exact].Name)
		case view.name == whyView.name && len(v.channels) > 0:
			to = to.with("channel", v.channels[0].Name)
		default:
			continue
		}
		tabs = append(tabs, choice{view.title, to.with("view", view.name).link(), view.name == v.address.Get("view")})
	}
	return tabs
}

func (v *visit) streamMenu(current view) *menu {
	m := &menu{Label: "Stream", Current: cmp.Or(v.stream.Name, "Choose a stream")}
	for _, s := range v.streams {
		to := v.address.keeping(rangeParameters...).with("stream", s.Name)
		if s.Mode == api.ModeExact || !current.needsExact {
			to = to.with("view", current.name)
		}
		m.Choices = append(m.Choices, choice{s.Name, to.link(), s.Name == v.stream.Name})
	}
	return m
}

func (v *visit) openStream() error {
	zone, err := period.LoadZone(v.stream.TZ)
	if err != nil {
		return err
	}
	v.zone, v.Title = zone, v.stream.Name+" · "+v.Title
	ids := v.stream.ID
	if v.stream.Link != nil {
		ids = append(slices.Clip(ids), stream.PersonID)
	}
	v.id = cmp.Or(v.address.Get("id"), ids[0])
	if at := stream.IndexOf(ids, v.id); at >= 0 {
		v.id = ids[at]
	}
	if len(ids) > 1 {
		v.IDs = &menu{"Count by", v.id, v.address.without("value").choices("id", v.id, ids)}
	}
	v.where = nonEmpty(v.address.Values["where"])
	v.Filters = v.filterChips()
	if v.kept, err = v.API.Kept(v.ctx, v.stream.Name); err != nil {
		return err
	}
	return v.chooseRange()
}

func (v *visit) selection(within api.Selection) api.Selection {
	within.ID, within.Where = v.id, withRawBytes(v.where)
	return within
}

// count also notes the reply's caveats for the page.
func (v *visit) count(query api.CountQuery) (api.CountReply, error) {
	query.Selection = v.selection(query.Selection)
	reply, err := v.API.Count(v.ctx, v.stream.Name, query)
	if err == nil {
		v.noteReply(reply)
	}
	return reply, err
}

func (v *visit) countSpan(span period.Span) (api.CountReply, error) {
	return v.count(api.CountQuery{Selection: v.rangeOf(span, false).selection()})
}
