package engine

import (
	"context"

	"github.com/uniques-dev/uniques/api"
)

func (e *Engine) Allow(ctx context.Context, channel, idempotencyKey string, q api.AllowQuery) (api.AllowReply, error) {
	return e.AllowRaw(ctx, channel, bytesOf(q.IDs), q.Mark == nil || *q.Mark, receiptFor(idempotencyKey, q))
}

// AllowRaw is Allow, for a server that holds the request as bytes.
func (e *Engine) AllowRaw(ctx context.Context, channel string, ids [][]byte, mark bool, receipt Receipt) (api.AllowReply, error) {
	return e.campaigns.Allow(ctx, channel, ids, mark, receipt)
}

func (e *Engine) ChannelWhy(ctx context.Context, channel, id string) (api.ChannelWhy, error) {
	return e.campaigns.ChannelWhy(ctx, channel, id)
}

func (e *Engine) CampaignWhy(ctx context.Context, campaign, id string) (api.CampaignWhy, error) {
	return e.campaigns.Why(ctx, campaign, id)
}
