package httpapi

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/uniques-dev/uniques/api"
)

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
	"limit":   {doc: "The size of a page, up to 100000 ids or 10000 claims. Default: 1000.", isNumber: true},
	"cursor":  {doc: "That of the page before."},

	"normalize":   {doc: "Id rules, in order: lower, nfkc, email, number, strip-prefix:TEXT, ip, phone:REGION. Default: those already in force.", repeats: true},
	"format":      {doc: "The file's format. Default: detected."},
	"delimiter":   {doc: "The text between fields. Default: detected."},
	"encoding":    {doc: "The text's encoding, such as gbk. Default: UTF-8, or as marked."},
	"entry":       {doc: "Read the files of a zip or tar that match this glob. Default: all.", repeats: true},
	"sheet":       {doc: "A workbook's sheet, by name or number. Default: the first."},
	"header":      {doc: "The first row is a header.", isBoolean: true},
	"no_header":   {doc: "The first row is data.", isBoolean: true},
	"null":        {doc: "A value that means no id, such as NULL.", repeats: true},
	"raw":         {doc: "Take lines byte for byte.", isBoolean: true},
	"strict":      {doc: "An unreadable row fails the upload. Default: true.", isBoolean: true},
	"time":        {doc: "The time field. Default: detected."},
	"time_format": {doc: "The times' strftime layout."},
	"tz":          {doc: "The zone of times that carry none. Default: UTC, or the channel's."},
	"trust_proxy": {doc: "Take a web log's ip from the forwarded chain, past proxies in this CIDR.", repeats: true},
	"date":        {doc: "The day of all the sends, such as 2026-07-01, for a file with no times."},
}

func checkQuery(raw string, known []string) (url.Values, error) {
	query, err := url.ParseQuery(raw)
	if err != nil {
		return nil, api.Invalid("cannot read the parameters: %w", err)
	}
	for name, values := range query {
		if !slices.Contains(known, name) {
			return nil, api.Invalid("unknown parameter %.100q; this route takes %s", name, cmp.Or(strings.Join(known, ", "), "none"))
		}
		if len(values) > 1 && !parameters[name].repeats {
			return nil, api.InvalidSetting(name, "give it once")
		}
	}
	return query, nil
}

// selecting returns the parameters of a selection, after some more.
func selecting(more ...string) []string { return append(more, "id", "where", "from", "to", "last") }

func (c *call) selection() api.Selection {
	return api.Selection{ID: c.query.Get("id"), Where: c.query["where"], From: c.query.Get("from"), To: c.query.Get("to"), Last: c.query.Get("last")}
}

// positive returns 0 for a parameter that is absent.
func (c *call) positive(name string) (int, error) {
	n, err := strconv.Atoi(c.query.Get(name))
	if c.query.Has(name) && (err != nil || n < 1) {
		return 0, api.InvalidSetting(name, "%.40q is not a number from 1", c.query.Get(name))
	}
	return n, nil
}

var pageParameters = []string{"limit", "cursor"}

func (c *call) page() (api.Page, error) {
	limit, err := c.positive("limit")
	return api.Page{Limit: limit, Cursor: c.query.Get("cursor")}, err
}
