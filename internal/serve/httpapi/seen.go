package httpapi

import (
	"context"
	"net/http"
	"reflect"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/seen"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

func (s *Server) seenRoutes() []route {
	const one, subject = "/v1/seen/{name}", "/v1/seen/{name}/subjects/{subject}"
	items := reflect.TypeFor[api.SubjectItems]()
	return []route{
		lists("/v1/seen", "listSeenFilters", "List the seen filters", s.Seen.List, func(all []api.SeenFilter) api.SeenFilterList { return api.SeenFilterList{Filters: all} }),
		puts(one, "putSeenFilter", "Make a seen filter, or change its keep", s.Seen.Put),
		gets(one, "getSeenFilter", "Show a seen filter", s.Seen.Get),
		deletes(one, admin, "deleteSeenFilter", "Delete a seen filter that no deck uses", func(c *call) error { return s.Seen.Delete(c.ctx, c.name(), s.Decks.FilterUsers()) }),
		{http.MethodPost, one + "/unseen", writer, "unseen", "Return the first unseen items, and mark them", nil, reflect.TypeFor[api.UnseenQuery](), replies(s.unseen)},
		{http.MethodPost, one + "/mark", writer, "mark", "Mark items as seen", nil, items, replies(withItems(s.Seen.Mark))},
		{http.MethodPost, one + "/unmark", writer, "unmark", "Make items unseen again", nil, items, replies(withItems(s.Seen.Unmark))},
		{http.MethodGet, subject, reader, "countSeen", "Count a subject's items", nil, nil, replies(func(c *call) (api.SeenCount, error) {
			return s.Seen.Count(c.ctx, c.name(), c.PathValue("subject"))
		})},
		{http.MethodGet, subject + "/members", reader, "listSeenMembers", "List a subject's items, a page at a time", pageParameters, nil, replies(s.seenMembers)},
		deletes(subject, writer, "forget", "Delete all that a subject has seen", func(c *call) error { return s.Seen.Forget(c.ctx, c.name(), c.PathValue("subject")) }),
	}
}

func (c *call) seenQuery() (q seen.Query, receipt catalog.Receipt, err error) {
	body, err := c.body(MaxBodyBytes)
	if err != nil {
		return q, receipt, err
	}
	q, ok := scanUnseen(body)
	if !ok {
		q, err = parseUnseen(body)
	}
	return q, c.receipt(body), err
}

// parseUnseen reads a [api.UnseenQuery] whose ids may also be numbers.
func parseUnseen(body []byte) (seen.Query, error) {
	q, err := parse[struct {
		Subject jsontext.ID  `json:"subject"`
		Items   jsontext.IDs `json:"items"`
		Limit   *int         `json:"limit"`
		Mark    *bool        `json:"mark"`
	}](body)
	return seen.Query{Subject: q.Subject, Items: q.Items, Limit: q.Limit, Mark: q.Mark}, err
}

func (s *Server) unseen(c *call) (api.UnseenReply, error) {
	q, receipt, err := c.seenQuery()
	if err != nil {
		return api.UnseenReply{}, err
	}
	return s.Seen.Unseen(c.ctx, c.name(), q, receipt)
}

func withItems[Reply any](do func(context.Context, string, seen.Query, catalog.Receipt) (Reply, error)) func(*call) (Reply, error) {
	return func(c *call) (reply Reply, err error) {
		q, receipt, err := c.seenQuery()
		if err == nil && (q.Limit != nil || q.Mark != nil) {
			err = api.Invalid("only unseen takes limit and mark")
		}
		if err != nil {
			return reply, err
		}
		return do(c.ctx, c.name(), q, receipt)
	}
}

func (s *Server) seenMembers(c *call) (api.MembersPage, error) {
	page, err := c.page()
	if err != nil {
		return api.MembersPage{}, err
	}
	return s.Seen.Members(c.ctx, c.name(), c.PathValue("subject"), page)
}
