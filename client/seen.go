package client

import (
	"context"

	"github.com/uniques-dev/uniques/internal/serve/urlquery"
)

// PutSeenFilter makes a seen filter, or changes its keep.
func (c *Client) PutSeenFilter(ctx context.Context, name string, settings SeenSettings) (SeenFilter, error) {
	return put[SeenFilter](ctx, c, resourcePath("seen", name, ""), settings)
}

// SeenFilter returns a seen filter.
func (c *Client) SeenFilter(ctx context.Context, name string) (SeenFilter, error) {
	return get[SeenFilter](ctx, c, resourcePath("seen", name, ""))
}

// SeenFilters lists the seen filters.
func (c *Client) SeenFilters(ctx context.Context) ([]SeenFilter, error) {
	list, err := get[SeenFilterList](ctx, c, "/v1/seen")
	return list.Filters, err
}

// DeleteSeenFilter deletes a seen filter that no deck uses.
func (c *Client) DeleteSeenFilter(ctx context.Context, name string) error {
	return remove(ctx, c, resourcePath("seen", name, ""))
}

// Unseen returns the first items that the subject has not seen, and marks just those.
// Repeating a call with the same key, if it is not empty, gives the same items.
func (c *Client) Unseen(ctx context.Context, filter, idempotencyKey string, q UnseenQuery) ([]string, error) {
	reply, err := post[UnseenReply](ctx, c, resourcePath("seen", filter, "/unseen"), idempotencyKey, q)
	return reply.Items, err
}

// Mark marks items as seen today, and returns how many had not been seen.
func (c *Client) Mark(ctx context.Context, filter, idempotencyKey, subject string, items ...string) (int64, error) {
	reply, err := post[MarkReply](ctx, c, resourcePath("seen", filter, "/mark"), idempotencyKey, SubjectItems{Subject: subject, Items: items})
	return reply.Marked, err
}

// Unmark makes items unseen again, and returns how many had been seen.
func (c *Client) Unmark(ctx context.Context, filter, idempotencyKey, subject string, items ...string) (int64, error) {
	reply, err := post[UnmarkReply](ctx, c, resourcePath("seen", filter, "/unmark"), idempotencyKey, SubjectItems{Subject: subject, Items: items})
	return reply.Unmarked, err
}

func subjectPath(filter, subject, rest string) string {
	return resourcePath("seen", filter, "/subjects/"+escapeSegment(subject)+rest)
}

// CountSeen returns how many items a subject has seen.
func (c *Client) CountSeen(ctx context.Context, filter, subject string) (int64, error) {
	reply, err := get[SeenCount](ctx, c, subjectPath(filter, subject, ""))
	return reply.Size, err
}

// SeenMembers returns a page of the items that a subject has seen.
func (c *Client) SeenMembers(ctx context.Context, filter, subject string, page Page) (MembersPage, error) {
	return get[MembersPage](ctx, c, subjectPath(filter, subject, "/members")+urlquery.Encode(page))
}

// Forget deletes all that a subject has seen.
func (c *Client) Forget(ctx context.Context, filter, subject string) error {
	return remove(ctx, c, subjectPath(filter, subject, ""))
}
