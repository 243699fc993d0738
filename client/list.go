package client

import (
	"context"
	"io"
	"net/http"

	"github.com/uniques-dev/uniques/internal/serve/urlquery"
)

func upload(ctx context.Context, c *Client, method, path, idempotencyKey string, file io.Reader) (UploadReply, error) {
	return call[UploadReply](ctx, c, request{method: method, path: path, header: keyedHeader("application/octet-stream", idempotencyKey), file: file})
}

// PutList makes a list of a file's ids, or replaces one, whole or not at all.
func (c *Client) PutList(ctx context.Context, name string, file io.Reader, u Upload) (UploadReply, error) {
	return upload(ctx, c, http.MethodPut, resourcePath("lists", name, "")+urlquery.Encode(u), "", file)
}

// AddToList adds all of a file's ids to a list, or none.
func (c *Client) AddToList(ctx context.Context, name, idempotencyKey string, file io.Reader, u Upload) (UploadReply, error) {
	return upload(ctx, c, http.MethodPost, resourcePath("lists", name, "/add")+urlquery.Encode(u), idempotencyKey, file)
}

// RemoveFromList removes all of a file's ids from a list, or none.
func (c *Client) RemoveFromList(ctx context.Context, name, idempotencyKey string, file io.Reader, u Upload) (UploadReply, error) {
	return upload(ctx, c, http.MethodPost, resourcePath("lists", name, "/remove")+urlquery.Encode(u), idempotencyKey, file)
}

// List returns a list's size and id rules.
func (c *Client) List(ctx context.Context, name string) (List, error) {
	return get[List](ctx, c, resourcePath("lists", name, ""))
}

// Lists lists the lists.
func (c *Client) Lists(ctx context.Context) ([]List, error) {
	list, err := get[ListList](ctx, c, "/v1/lists")
	return list.Lists, err
}

// ListMembers returns a page of a list's ids.
func (c *Client) ListMembers(ctx context.Context, name string, page Page) (MembersPage, error) {
	return get[MembersPage](ctx, c, resourcePath("lists", name, "/members")+urlquery.Encode(page))
}

// DeleteList deletes a list that no channel or campaign uses.
func (c *Client) DeleteList(ctx context.Context, name string) error {
	return remove(ctx, c, resourcePath("lists", name, ""))
}
