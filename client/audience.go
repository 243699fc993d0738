package client

import (
	"context"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/serve/urlquery"
)

// Lifecycle returns how many ids of an exact stream were new, retained, returned and lapsed in each "day", "week" or "month".
func (c *Client) Lifecycle(ctx context.Context, stream string, s Selection, per string) (api.LifecycleReply, error) {
	return get[api.LifecycleReply](ctx, c, streamPath(stream, "/lifecycle")+urlquery.Encode(api.LifecycleQuery{Selection: s, Per: per}))
}

// Frequency returns how many ids of an exact stream were active on one day, on two, and so on.
func (c *Client) Frequency(ctx context.Context, stream string, s Selection) (api.FrequencyReply, error) {
	return get[api.FrequencyReply](ctx, c, streamPath(stream, "/frequency")+urlquery.Encode(s))
}
