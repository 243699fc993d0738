package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
)

// Columns is how a kind of reply is shown as a row.
type Columns[Item any] struct {
	names []string
	texts int // how many of the columns, from the first, are text
	row   func(item Item, style Style) []string
}

// The columns of each kind.
var (
	SeenFilters = Columns[api.SeenFilter]{[]string{"name", "keep"}, 2, func(f api.SeenFilter, _ Style) []string { return []string{f.Name, f.Keep} }}
	Decks       = Columns[api.Deck]{[]string{"name", "seen"}, 2, func(d api.Deck, _ Style) []string { return []string{d.Name, d.Seen} }}
	Profiles    = Columns[api.Profile]{[]string{"id", "tags", "lat", "lon"}, 2, func(p api.Profile, _ Style) []string {
		return []string{p.ID, strings.Join(p.Tags, ","), strconv.FormatFloat(p.Lat, 'f', -1, 64), strconv.FormatFloat(p.Lon, 'f', -1, 64)}
	}}
	Cards = Columns[api.Card]{[]string{"id", "shared_tags", "km"}, 1, func(c api.Card, _ Style) []string {
		return []string{c.ID, strconv.Itoa(c.SharedTags), fmt.Sprintf("%.1f", c.KM)}
	}}
	Lists = Columns[api.List]{[]string{"name", "normalize", "size"}, 2, func(l api.List, s Style) []string {
		return []string{l.Name, strings.Join(l.Normalize, ","), s.number(l.Size)}
	}}
	Uploads = Columns[api.UploadReply]{[]string{"size", "skipped"}, 0, func(u api.UploadReply, s Style) []string {
		return []string{s.number(u.Size), s.number(u.Skipped)}
	}}
	Channels = Columns[api.Channel]{[]string{"name", "once_per", "tz", "blocklists", "rules"}, 5, func(c api.Channel, _ Style) []string {
		return []string{c.Name, c.OncePer, c.TZ, strings.Join(c.Blocklists, " "), c.Rules}
	}}
	Campaigns = Columns[api.Campaign]{[]string{"name", "channel", "audience"}, 3, func(c api.Campaign, _ Style) []string {
		audience, _ := json.Marshal(c.Audience) // it has only plain values
		return []string{c.Name, c.Channel, string(audience)}
	}}
	Reaches = Columns[api.Reach]{[]string{"audience", "claimed", "blocked", "capped", "reachable"}, 0, func(r api.Reach, s Style) []string {
		return []string{s.number(r.Audience), s.number(r.Claimed), s.number(r.Blocked), s.number(r.Capped), s.number(r.Reachable)}
	}}
	Claims = Columns[api.ClaimSummary]{[]string{"claim", "time", "idempotency_key", "size", "released"}, 3, func(c api.ClaimSummary, s Style) []string {
		return []string{c.Claim, c.Time.Format(time.RFC3339), c.IdempotencyKey, s.number(c.Size), s.number(c.Released)}
	}}
)

// WriteItems writes a reply as JSON, or else a row for each of its items.
func WriteItems[Reply, Item any](w io.Writer, style Style, reply Reply, columns Columns[Item], items ...Item) error {
	if style.Format == JSON {
		return WriteJSON(w, reply, style)
	}
	rows := [][]string{append([]string{}, columns.names...)}
	for _, item := range items {
		rows = append(rows, columns.row(item, style))
	}
	return writeRows(w, style, columns.texts, rows)
}

// WriteNumber writes a reply as JSON, or else its one number.
func WriteNumber[Reply any](w io.Writer, style Style, reply Reply, name string, n int64) error {
	switch style.Format {
	case JSON:
		return WriteJSON(w, reply, style)
	case CSV:
		return writeRows(w, style, 0, [][]string{{name}, {style.number(n)}})
	}
	_, err := fmt.Fprintln(w, style.number(n))
	return err
}

// WriteIDs writes a reply as JSON, or else its ids.
func WriteIDs[Reply any](w io.Writer, style Style, reply Reply, ids []string) error {
	if style.Format == JSON {
		return WriteJSON(w, reply, style)
	}
	list := NewIDs(w, style)
	return cmp.Or(list.WriteAll(ids), list.Close())
}

// WriteAll adds ids.
func (l *IDs) WriteAll(ids []string) error {
	for _, id := range ids {
		if err := l.Write(id); err != nil {
			return err
		}
	}
	return nil
}
