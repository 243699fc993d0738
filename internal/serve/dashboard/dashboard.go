package dashboard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/period"
)

// Dashboard serves every view at one path. Its caller decides who may see it.
type Dashboard struct {
	API ops.Operations
	Now func() time.Time
	// NeedsToken is whether the server has tokens, so that visitors sign in and out.
	NeedsToken bool
}

// page is all that one view shows. Its parts are nil unless the view has them.
type page struct {
	Title, Message string
	Time, Zone     string // when the numbers were read
	IsLive         bool
	CanSignOut     bool
	Streams, IDs   *menu
	Tabs           []choice
	Range          *rangePicker
	Filters        []choice
	Warnings       []string

	SignIn    *signIn
	Start     *start
	Overview  *overview
	Values    *allValues
	Retention *retention
	Overlap   *overlap
	Lookup    *lookup
	Campaigns *campaigns
	Storage   []api.StreamDetails
}

// visit is one request while its page is made.
type visit struct {
	*Dashboard
	page
	ctx     context.Context
	origin  string
	address address
	now     time.Time
	streams []api.Stream

	// These are set in the views of a stream.
	stream    api.Stream
	zone      *time.Location
	id        string
	where     []string
	within    timeRange
	dataStart int64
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
	{"overlap", "Overlap", true, true, (*visit).fillOverlap},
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
	if IsHTTPS(r) {
		v.origin = "https://" + r.Host
	}
	view, err := v.open(r.URL.RawQuery)
	if err == nil && view.ofStream && v.Start == nil && v.address.Has("download") {
		if err = v.download(w); err == nil {
			return
		}
	}
	if err == nil && v.Start == nil {
		err = view.fill(v)
	}
	status := http.StatusOK
	if err != nil {
		status, v.Message, v.IsLive = api.StatusFor(err), err.Error(), false
	}
	v.Time, v.Zone, v.CanSignOut = v.now.In(v.zone).Format("2 Jan 15:04:05"), v.zone.String(), d.NeedsToken
	v.write(w, status)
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
	v.address, v.IsLive = address{values}, true
	name := v.address.Get("stream")
	if at := slices.IndexFunc(v.streams, func(s api.Stream) bool { return s.Name == name || name == "" }); at >= 0 {
		v.stream = v.streams[at]
		v.address = v.address.with("stream", v.stream.Name)
	}
	if at := slices.IndexFunc(views, func(w view) bool { return w.name == v.address.Get("view") }); at >= 0 {
		current = views[at]
	}
	v.Tabs = v.tabs()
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

// tabs leads to the first exact stream from those views that this one cannot have.
func (v *visit) tabs() (tabs []choice) {
	exact := slices.IndexFunc(v.streams, func(s api.Stream) bool { return s.Mode == api.ModeExact })
	for _, view := range views {
		to := v.address.keeping("stream", "id", "where", "last", "from", "to")
		if view.needsExact && v.stream.Mode != api.ModeExact {
			if exact < 0 {
				continue
			}
			to = to.keeping(rangeParameters...).with("stream", v.streams[exact].Name)
		}
		tabs = append(tabs, choice{view.title, to.with("view", view.name).link(), view.name == v.address.Get("view")})
	}
	return tabs
}

func (v *visit) streamMenu(current view) *menu {
	m := &menu{Label: "Stream", Current: cmp.Or(v.stream.Name, "Choose a stream")}
	for _, s := range v.streams {
		to := v.address.keeping(rangeParameters...).with("stream", s.Name)
		if s.Mode == api.ModeExact {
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
	return v.chooseRange()
}

func (v *visit) selection(within api.Selection) api.Selection {
	within.ID, within.Where = v.id, withRawBytes(v.where)
	return within
}

func (v *visit) count(query api.CountQuery) (api.CountReply, error) {
	query.Selection = v.selection(query.Selection)
	return v.API.Count(v.ctx, v.stream.Name, query)
}

func (v *visit) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(v.Warnings, warning) {
			v.Warnings = append(v.Warnings, warning)
		}
	}
}
