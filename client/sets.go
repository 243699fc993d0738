package client

import (
	"context"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/serve/urlquery"
)

// Member reports whether an exact stream has seen an id. A composed id takes a value for each of its fields.
func (c *Client) Member(ctx context.Context, stream string, s Selection, value ...string) (bool, error) {
	reply, err := get[MemberReply](ctx, c, streamPath(stream, "/member")+urlquery.Encode(api.MemberQuery{Selection: s, Value: value}))
	return reply.Member, err
}

// Cohorts returns an exact stream's retention by "day", "week" or "month".
func (c *Client) Cohorts(ctx context.Context, stream string, s Selection, per string) (CohortsReply, error) {
	return get[CohortsReply](ctx, c, streamPath(stream, "/cohorts")+urlquery.Encode(api.CohortsQuery{Selection: s, Per: per}))
}

// CountSet returns the size of a set.
func (c *Client) CountSet(ctx context.Context, set Set) (SetCount, error) {
	return post[SetCount](ctx, c, "/v1/sets/count", "", set)
}

// Members returns a page of a set's ids.
func (c *Client) Members(ctx context.Context, set Set, page Page) (MembersPage, error) {
	q := MembersQuery{Set: set, Cursor: page.Cursor}
	if page.Limit != 0 {
		q.Limit = &page.Limit
	}
	return post[MembersPage](ctx, c, "/v1/sets/members", "", q)
}
