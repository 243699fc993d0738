package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
)

func uploadValues(u Upload) url.Values {
	values := selectionValues(Selection{ID: u.ID, Where: u.Where, From: u.From, To: u.To, Last: u.Last},
		"format", u.Format, "delimiter", u.Delimiter, "encoding", u.Encoding, "sheet", u.Sheet,
		"time", u.Time, "time_format", u.TimeFormat, "tz", u.TZ)
	values["normalize"], values["trust_proxy"] = u.Normalize, u.TrustProxy
	values["entry"] = u.Entries
	values["null"] = u.Null
	for name, isSet := range map[string]bool{"header": u.Header, "no_header": u.NoHeader, "raw": u.Raw} {
		if isSet {
			values.Set(name, "true")
		}
	}
	if u.Strict != nil {
		values.Set("strict", strconv.FormatBool(*u.Strict))
	}
	return values
}

func upload(ctx context.Context, c *Client, method, path, idempotencyKey string, values url.Values, file io.Reader) (UploadReply, error) {
	return call[UploadReply](ctx, c, request{method: method, path: withQuery(path, values), header: keyedHeader("application/octet-stream", idempotencyKey), file: file})
}

// PutList makes a list of a file's ids, or replaces one, whole or not at all.
func (c *Client) PutList(ctx context.Context, name string, file io.Reader, u Upload) (UploadReply, error) {
	return upload(ctx, c, http.MethodPut, resourcePath("lists", name, ""), "", uploadValues(u), file)
}

// AddToList adds all of a file's ids to a list, or none.
func (c *Client) AddToList(ctx context.Context, name, idempotencyKey string, file io.Reader, u Upload) (UploadReply, error) {
	return upload(ctx, c, http.MethodPost, resourcePath("lists", name, "/add"), idempotencyKey, uploadValues(u), file)
}

// RemoveFromList removes all of a file's ids from a list, or none.
func (c *Client) RemoveFromList(ctx context.Context, name, idempotencyKey string, file io.Reader, u Upload) (UploadReply, error) {
	return upload(ctx, c, http.MethodPost, resourcePath("lists", name, "/remove"), idempotencyKey, uploadValues(u), file)
}

// List returns a list's size and id rules.
func (c *Client) List(ctx context.Context, name string) (List, error) {
	return get[List](ctx, c, resourcePath("lists", name, ""), nil)
}

// Lists lists the lists.
func (c *Client) Lists(ctx context.Context) ([]List, error) {
	list, err := get[ListList](ctx, c, "/v1/lists", nil)
	return list.Lists, err
}

// ListMembers returns a page of a list's ids.
func (c *Client) ListMembers(ctx context.Context, name string, page Page) (MembersPage, error) {
	return get[MembersPage](ctx, c, resourcePath("lists", name, "/members"), pageValues(page))
}

// DeleteList deletes a list that no channel or campaign uses.
func (c *Client) DeleteList(ctx context.Context, name string) error {
	return remove(ctx, c, resourcePath("lists", name, ""))
}
