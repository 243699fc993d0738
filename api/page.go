package api

import "iter"

// Page chooses a part of a listing. The zero value is its start.
type Page struct {
	Limit  int    `query:"limit" doc:"The size of a page, up to 100000 ids or 10000 claims. Default: 1000."`
	Cursor string `query:"cursor" doc:"That of the page before."`
}

// Paged is a [MembersPage] or a [ClaimsPage].
type Paged interface {
	next() *string
}

func (p MembersPage) next() *string { return p.Cursor }
func (p ClaimsPage) next() *string  { return p.Cursor }

// Pages yields all the pages of a listing, each of up to limit items or with 0 the default, and
// stops after an error. An item that stays in the listing meanwhile comes exactly once.
func Pages[Reply Paged](limit int, read func(Page) (Reply, error)) iter.Seq2[Reply, error] {
	return func(yield func(Reply, error) bool) {
		for page := (Page{Limit: limit}); ; {
			reply, err := read(page)
			if !yield(reply, err) || err != nil || reply.next() == nil {
				return
			}
			page.Cursor = *reply.next()
		}
	}
}
