package client

import "context"

// MemberReply says whether an id was seen.
type MemberReply struct {
	Member bool `json:"member"`
}

// Member reports whether an exact stream has seen an id. A composed id takes a value for each of its fields.
func (c *Client) Member(ctx context.Context, stream string, s Selection, value ...string) (bool, error) {
	values := s.values()
	values["value"] = value
	reply, err := get[MemberReply](ctx, c, streamPath(stream, "/member"), values)
	return reply.Member, err
}

// Cohort is those first seen in a period, and how many of them came back in each later one.
type Cohort struct {
	Period   string  `json:"period"`
	Size     int64   `json:"size"`
	Returned []int64 `json:"returned"`
}

// CohortsReply has a cohort for each period of the range.
type CohortsReply struct {
	Cohorts  []Cohort `json:"cohorts"`
	Warnings []string `json:"warnings,omitempty"`
}

// Cohorts returns an exact stream's retention by "day", "week" or "month".
func (c *Client) Cohorts(ctx context.Context, stream string, s Selection, per string) (CohortsReply, error) {
	return get[CohortsReply](ctx, c, streamPath(stream, "/cohorts"), s.values("per", per))
}

// Set is the ids that a stream has seen, or a list, or an expression: the ids that
// are in all of All, in one of Any, and in none of None.
type Set struct {
	Stream string `json:"stream,omitempty"`
	Selection

	List string `json:"list,omitempty"`

	All  []Set `json:"all,omitempty"`
	Any  []Set `json:"any,omitempty"`
	None []Set `json:"none,omitempty"`
}

// SetCount is the size of a set, with its 95% interval.
type SetCount struct {
	Uniques  int64    `json:"uniques"`
	Exact    bool     `json:"exact"`
	Low      int64    `json:"low"`
	High     int64    `json:"high"`
	Warnings []string `json:"warnings,omitempty"`
}

// CountSet returns the size of a set.
func (c *Client) CountSet(ctx context.Context, set Set) (SetCount, error) {
	return post[SetCount](ctx, c, "/v1/sets/count", "", set)
}

// MembersQuery is the body that asks for a page of a set's ids.
type MembersQuery struct {
	Set
	Limit  *int   `json:"limit,omitempty" doc:"From 1 to 100000. Default: 1000."`
	Cursor string `json:"cursor,omitempty" doc:"That of the page before."`
}

// MembersPage is some of a set's ids. Its cursor is nil on the last page.
type MembersPage struct {
	IDs      []string `json:"ids"`
	Cursor   *string  `json:"cursor"`
	Warnings []string `json:"warnings,omitempty"`
}

// Members returns a page of a set's ids.
func (c *Client) Members(ctx context.Context, set Set, page Page) (MembersPage, error) {
	q := MembersQuery{Set: set, Cursor: page.Cursor}
	if page.Limit != 0 {
		q.Limit = &page.Limit
	}
	return post[MembersPage](ctx, c, "/v1/sets/members", "", q)
}
