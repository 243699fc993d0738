package server

import (
	"context"
	"net/http"
	"reflect"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/jsontext"
	"github.com/uniques-dev/uniques/internal/resource"
	"github.com/uniques-dev/uniques/internal/seen"
)

func (s *Server) seenRoutes() []route {
	const one, subject = "/v1/seen/{name}", "/v1/seen/{name}/subjects/{subject}"
	items := reflect.TypeFor[client.SubjectItems]()
	return []route{
		lists("/v1/seen", "listSeenFilters", "List the seen filters", s.Seen.List, func(all []client.SeenFilter) client.SeenFilterList { return client.SeenFilterList{Filters: all} }),
		puts(one, "putSeenFilter", "Make a seen filter, or change its keep", s.Seen.Put),
		gets(one, "getSeenFilter", "Show a seen filter", s.Seen.Get),
		deletes(one, admin, "deleteSeenFilter", "Delete a seen filter that no deck uses", func(c *call) error { return s.Seen.Delete(c.ctx, c.name(), s.Decks.FilterUsers()) }),
		{http.MethodPost, one + "/unseen", writer, "unseen", "Return the first unseen items, and mark them", nil, reflect.TypeFor[client.UnseenQuery](), replies(s.unseen)},
		{http.MethodPost, one + "/mark", writer, "mark", "Mark items as seen", nil, items, replies(withItems(s.Seen.Mark))},
		{http.MethodPost, one + "/unmark", writer, "unmark", "Make items unseen again", nil, items, replies(withItems(s.Seen.Unmark))},
		{http.MethodGet, subject, reader, "countSeen", "Count a subject's items", nil, nil, replies(func(c *call) (client.SeenCount, error) {
			return s.Seen.Count(c.ctx, c.name(), c.PathValue("subject"))
		})},
		{http.MethodGet, subject + "/members", reader, "listSeenMembers", "List a subject's items, a page at a time", pageParameters, nil, replies(s.seenMembers)},
		deletes(subject, writer, "forget", "Delete all that a subject has seen", func(c *call) error { return s.Seen.Forget(c.ctx, c.name(), c.PathValue("subject")) }),
	}
}

// unseenQuery and subjectItems are the client's types, with ids that may also be numbers.
type unseenQuery struct {
	subjectItems
	Limit *int  `json:"limit"`
	Mark  *bool `json:"mark"`
}

type subjectItems struct {
	Subject jsontext.ID   `json:"subject"`
	Items   []jsontext.ID `json:"items"`
}

func (s *Server) unseen(c *call) (reply client.UnseenReply, err error) {
	body, err := c.body(MaxBodyBytes)
	if err != nil {
		return reply, err
	}
	query, ok := scanUnseen(body)
	if !ok {
		if query, err = parseUnseen(body); err != nil {
			return reply, err
		}
	}
	return s.Seen.Unseen(c.ctx, c.name(), query, c.receipt(body))
}

func parseUnseen(body []byte) (seen.Query, error) {
	q, err := parse[unseenQuery](body)
	return seen.Query{Subject: q.Subject, Items: jsontext.Bytes(q.Items), Limit: q.Limit, Mark: q.Mark}, err
}

func withItems[Reply any](do func(context.Context, string, seen.Query, resource.Receipt) (Reply, error)) func(*call) (Reply, error) {
	return func(c *call) (reply Reply, err error) {
		q, receipt, err := decodeKeyed[subjectItems](c)
		if err != nil {
			return reply, err
		}
		return do(c.ctx, c.name(), seen.Query{Subject: q.Subject, Items: jsontext.Bytes(q.Items)}, receipt)
	}
}

func (s *Server) seenMembers(c *call) (client.MembersPage, error) {
	page, err := c.page()
	if err != nil {
		return client.MembersPage{}, err
	}
	return s.Seen.Members(c.ctx, c.name(), c.PathValue("subject"), page)
}
