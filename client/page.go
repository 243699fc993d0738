package client

import (
	"iter"

	"github.com/uniques-dev/uniques/api"
)

// Paged is a [MembersPage] or a [ClaimsPage].
type Paged = api.Paged

// Pages yields all the pages of a listing, as [api.Pages] does.
func Pages[Reply Paged](limit int, read func(Page) (Reply, error)) iter.Seq2[Reply, error] {
	return api.Pages(limit, read)
}
