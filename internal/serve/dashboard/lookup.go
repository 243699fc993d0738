package dashboard

import (
	"net/url"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/stream"
)

// lookup is a form for one id, and once it is filled in the answer.
type lookup struct {
	Kept   url.Values
	Fields []lookupField
	Hint   string

	Asked             string
	InRange, EverSeen bool
}

type lookupField struct{ Name, Value string }

func (v *visit) fillLookup() (err error) {
	l, values := &lookup{Kept: v.address.without("value").Values}, v.address.Values["value"]
	v.Lookup = l
	for i, name := range stream.Fields(v.id) {
		l.Fields = append(l.Fields, lookupField{Name: name})
		if i < len(values) {
			l.Fields[i].Value = values[i]
		}
	}
	if link := v.stream.Link; link != nil && v.id == stream.PersonID {
		l.Hint = link.Known + ":… or " + link.Anonymous + ":…"
	}
	if len(nonEmpty(values)) == 0 {
		return nil
	}
	l.InRange, err = v.API.Member(v.ctx, v.stream.Name, v.selection(v.within.selection()), values...)
	if err == nil && !l.InRange {
		// Where the API cannot tell, the page says nothing of other times.
		if l.EverSeen, err = v.API.Member(v.ctx, v.stream.Name, v.selection(api.Selection{}), values...); isRefusal(err) {
			err = nil
		}
	}
	if err == nil {
		l.Asked = strings.Join(values, " · ")
	}
	return err
}
