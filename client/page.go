package client

import (
	"iter"
	"net/url"
	"strconv"

	"github.com/uniques-dev/uniques/api"
)

func pageValues(p Page) url.Values {
	values := url.Values{}
	if p.Limit != 0 {
		values.Set("limit", strconv.Itoa(p.Limit))
	}
	if p.Cursor != "" {
		values.Set("cursor", p.Cursor)
	}
	return values
}

// Paged is a [MembersPage] or a [ClaimsPage].
type Paged = api.Paged

// Pages yields all the pages of a listing, as [api.Pages] does.
func Pages[Reply Paged](limit int, read func(Page) (Reply, error)) iter.Seq2[Reply, error] {
	return api.Pages(limit, read)
}
