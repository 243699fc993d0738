package server

import (
	"net/http"
	"reflect"
	"slices"

	"github.com/uniques-dev/uniques/internal/fault"
	"github.com/uniques-dev/uniques/internal/store"
)

// route is served, checked and described from this one entry.
type route struct {
	method, path string
	role         role
	id, summary  string
	parameters   []string
	request      reflect.Type // nil with no body
	endpoint
}

type endpoint struct {
	handle func(c *call) error
	status int
	reply  reflect.Type // nil if it is not JSON
}

func replies[Reply any](handle func(c *call) (Reply, error)) endpoint {
	return endpoint{status: http.StatusOK, reply: reflect.TypeFor[Reply](), handle: func(c *call) error {
		reply, err := handle(c)
		if err == nil {
			writeJSON(c.w, "application/json", http.StatusOK, reply)
		}
		return err
	}}
}

func serves(handle http.HandlerFunc) endpoint {
	return endpoint{status: http.StatusOK, handle: func(c *call) error { handle(c.w, c.Request); return nil }}
}

func (s *Server) routes() []route {
	return slices.Concat(s.streamRoutes(), s.topicRoutes(), s.importRoutes(), s.seenRoutes(), s.deckRoutes(), s.listRoutes(), s.campaignRoutes(),
		s.backupRoutes(), s.dashboardRoutes(), s.serviceRoutes())
}

func (s *Server) serviceRoutes() []route {
	const get = http.MethodGet
	return []route{
		{get, "/healthz", anyone, "health", "Answer while the process lives", nil, nil, replies(func(*call) (health, error) { return health{"ok"}, nil })},
		{get, "/readyz", anyone, "readiness", "Answer while the store can be read", nil, nil, replies(s.ready)},
		{get, "/metrics", reader, "metrics", "Show Prometheus metrics", nil, nil, serves(s.metrics.handler.ServeHTTP)},
		{get, "/openapi.json", anyone, "openAPI", "Show this document", nil, nil, serves(s.openAPI)},
	}
}

// parameter describes a query parameter.
type parameter struct {
	doc                          string
	repeats, isNumber, isBoolean bool
}

var parameters = map[string]parameter{
	"id":      {doc: "One of the stream's ids, by default the first. For a file, the id's fields, with commas between them."},
	"where":   {doc: "A condition F=V, or for a file also F!=V, F~REGEXP or F!~REGEXP. Several = on one field mean any of them.", repeats: true},
	"from":    {doc: "The first period, as it is printed, or today or yesterday."},
	"to":      {doc: "The last period, which is included."},
	"last":    {doc: "The latest periods, such as 24h, 7d, 4w or 3mo."},
	"by":      {doc: "A row for each value of these fields, with commas between them."},
	"top":     {doc: "Keep this many groups with most uniques, in each period.", isNumber: true},
	"per":     {doc: "hour, day, week or month."},
	"rolling": {doc: "Each row covers this many periods that end there.", isNumber: true},
	"value":   {doc: "The id. A composed one takes a value for each of its fields.", repeats: true},
	"limit":   {doc: "The size of a page. Default: 1000.", isNumber: true},
	"cursor":  {doc: "That of the page before."},

	"normalize":   {doc: "Id rules, in order: lower, strip-prefix:TEXT, ip, phone:REGION. Default: those already in force.", repeats: true},
	"format":      {doc: "The file's format. Default: detected."},
	"delimiter":   {doc: "The text between fields. Default: detected."},
	"encoding":    {doc: "The text's encoding, such as gbk. Default: UTF-8, or as marked."},
	"sheet":       {doc: "A workbook's sheet, by name or number. Default: the first."},
	"header":      {doc: "The first row is a header.", isBoolean: true},
	"no_header":   {doc: "The first row is data.", isBoolean: true},
	"raw":         {doc: "Take lines byte for byte.", isBoolean: true},
	"strict":      {doc: "An unreadable row fails the upload. Default: true.", isBoolean: true},
	"time":        {doc: "The time field. Default: detected."},
	"time_format": {doc: "The times' strftime layout."},
	"tz":          {doc: "The zone of times that carry none. Default: UTC, or the channel's."},
	"trust_proxy": {doc: "Take a web log's ip from the forwarded chain, past proxies in this CIDR.", repeats: true},
	"date":        {doc: "The day of all the sends, such as 2026-07-01, for a file with no times."},
}

type health struct {
	Status string `json:"status"`
}

func (s *Server) ready(c *call) (health, error) {
	// Counted as in flight, so that the store is not closed under it.
	defer s.inFlight.Add(-1)
	if s.inFlight.Add(1); s.stopping.Load() || store.Ping(c.ctx, s.Store) != nil {
		return health{}, fault.New(fault.ErrUnavailable, "the server is stopping, or cannot read its store")
	}
	return health{"ready"}, nil
}
