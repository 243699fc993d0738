package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
)

// List is a named set of ids.
type List struct {
	Name      string   `json:"name"`
	Normalize []string `json:"normalize" doc:"Its id rules, which are fixed when it is made."`
	Size      int64    `json:"size"`
}

// ListList is the lists, by name.
type ListList struct {
	Lists []List `json:"lists"`
}

// Upload says how to read a file of ids. The fields are the flags of uniques count, and what is left empty is detected.
type Upload struct {
	ID        string // fields, with commas between them
	Normalize []string
	Where     []string

	Format, Delimiter, Encoding, Sheet string
	Header, NoHeader, Raw              bool
	// Strict is true by default: an unreadable row fails the upload.
	Strict *bool

	Time, TimeFormat, TZ string
	From, To, Last       string
	TrustProxy           []string
}

func (u Upload) values() url.Values {
	values := Selection{ID: u.ID, Where: u.Where, From: u.From, To: u.To, Last: u.Last}.values(
		"format", u.Format, "delimiter", u.Delimiter, "encoding", u.Encoding, "sheet", u.Sheet,
		"time", u.Time, "time_format", u.TimeFormat, "tz", u.TZ)
	values["normalize"], values["trust_proxy"] = u.Normalize, u.TrustProxy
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

// UploadReply says what became of a file.
type UploadReply struct {
	Size     int64    `json:"size" doc:"The ids in the list afterwards. For past sends, the rows that were recorded."`
	Skipped  int64    `json:"skipped" doc:"Unreadable rows."`
	Warnings []string `json:"warnings,omitempty"`
}

func upload(ctx context.Context, c *Client, method, path, idempotencyKey string, values url.Values, file io.Reader) (UploadReply, error) {
	return call[UploadReply](ctx, c, request{method: method, path: withQuery(path, values), header: keyedHeader("application/octet-stream", idempotencyKey), file: file})
}

// PutList makes a list of a file's ids, or replaces one, whole or not at all.
func (c *Client) PutList(ctx context.Context, name string, file io.Reader, u Upload) (UploadReply, error) {
	return upload(ctx, c, http.MethodPut, resourcePath("lists", name, ""), "", u.values(), file)
}

// AddToList adds all of a file's ids to a list, or none.
func (c *Client) AddToList(ctx context.Context, name, idempotencyKey string, file io.Reader, u Upload) (UploadReply, error) {
	return upload(ctx, c, http.MethodPost, resourcePath("lists", name, "/add"), idempotencyKey, u.values(), file)
}

// RemoveFromList removes all of a file's ids from a list, or none.
func (c *Client) RemoveFromList(ctx context.Context, name, idempotencyKey string, file io.Reader, u Upload) (UploadReply, error) {
	return upload(ctx, c, http.MethodPost, resourcePath("lists", name, "/remove"), idempotencyKey, u.values(), file)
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
	return get[MembersPage](ctx, c, resourcePath("lists", name, "/members"), page.values())
}

// DeleteList deletes a list that no channel or campaign uses.
func (c *Client) DeleteList(ctx context.Context, name string) error {
	return remove(ctx, c, resourcePath("lists", name, ""))
}
