package engine

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/list"
	"github.com/uniques-dev/uniques/internal/engine/upload"
)

func (e *Engine) PutList(ctx context.Context, name string, file io.Reader, u api.Upload) (api.UploadReply, error) {
	return e.lists.Change(ctx, name, list.Replace, uploadOf("", file, u))
}

func (e *Engine) AddToList(ctx context.Context, name, idempotencyKey string, file io.Reader, u api.Upload) (api.UploadReply, error) {
	return e.lists.Change(ctx, name, list.Add, uploadOf(idempotencyKey, file, u))
}

func (e *Engine) RemoveFromList(ctx context.Context, name, idempotencyKey string, file io.Reader, u api.Upload) (api.UploadReply, error) {
	return e.lists.Change(ctx, name, list.Remove, uploadOf(idempotencyKey, file, u))
}

// uploadOf spells out what a request may leave implied, since its receipt covers these settings too.
func uploadOf(idempotencyKey string, file io.Reader, u api.Upload) upload.File {
	u.Normalize, u.TrustProxy = splitAtCommas(u.Normalize), splitAtCommas(u.TrustProxy)
	u.Strict = cmp.Or(u.Strict, new(true))
	return upload.File{Upload: u, Body: file, Key: idempotencyKey}
}

func splitAtCommas(lists []string) (values []string) {
	for _, text := range lists {
		values = append(values, strings.Split(text, ",")...)
	}
	return values
}

func (e *Engine) List(ctx context.Context, name string) (api.List, error) {
	return e.lists.Get(ctx, name)
}

func (e *Engine) Lists(ctx context.Context) ([]api.List, error) { return e.lists.List(ctx) }

func (e *Engine) ListMembers(ctx context.Context, name string, page api.Page) (api.MembersPage, error) {
	return e.Members(ctx, api.Set{List: name}, page)
}

func (e *Engine) DeleteList(ctx context.Context, name string) error {
	return e.lists.Delete(ctx, name)
}

func (e *Engine) PutChannel(ctx context.Context, name string, settings api.ChannelSettings) (api.Channel, error) {
	return e.campaigns.PutChannel(ctx, name, settings)
}

func (e *Engine) Channel(ctx context.Context, name string) (api.Channel, error) {
	return e.campaigns.Channel(ctx, name)
}

func (e *Engine) Channels(ctx context.Context) ([]api.Channel, error) {
	return e.campaigns.Channels(ctx)
}

func (e *Engine) DeleteChannel(ctx context.Context, name string) error {
	return e.campaigns.DeleteChannel(ctx, name)
}

func (e *Engine) AddSends(ctx context.Context, channel, idempotencyKey, date string, file io.Reader, u api.Upload) (api.UploadReply, error) {
	return e.campaigns.AddSends(ctx, channel, date, uploadOf(idempotencyKey, file, u))
}

func (e *Engine) PutCampaign(ctx context.Context, name string, settings api.CampaignSettings) (api.Campaign, error) {
	warnings, err := e.campaigns.CheckAudience(ctx, settings)
	if err != nil {
		return api.Campaign{}, err
	}
	campaign, err := e.campaigns.Put(ctx, name, settings)
	campaign.Warnings = warnings
	return campaign, err
}

func (e *Engine) Campaign(ctx context.Context, name string) (api.Campaign, error) {
	return e.campaigns.Get(ctx, name)
}

func (e *Engine) Campaigns(ctx context.Context) ([]api.Campaign, error) { return e.campaigns.List(ctx) }

func (e *Engine) DeleteCampaign(ctx context.Context, name string) error {
	return e.campaigns.Delete(ctx, name)
}

func (e *Engine) Reach(ctx context.Context, campaign string) (api.Reach, error) {
	reach, err := e.campaigns.Reach(ctx, campaign)
	if err != nil {
		return reach, err
	}
	warnings, err := e.campaigns.CheckSmallAudience(ctx, campaign, reach.Audience)
	reach.Warnings = append(reach.Warnings, warnings...)
	return reach, err
}

func (e *Engine) Claim(ctx context.Context, campaign, idempotencyKey string, q api.ClaimQuery) (api.ClaimReply, error) {
	reply, err := e.campaigns.Claim(ctx, campaign, q, idempotencyKey)
	if err == nil && reply.IDs == nil {
		reply.IDs = []string{}
	}
	makeUnicode(reply.IDs)
	return reply, err
}

func (e *Engine) Release(ctx context.Context, campaign, idempotencyKey string, q api.ReleaseQuery) (api.ReleaseReply, error) {
	return e.ReleaseRaw(ctx, campaign, q.Claim, bytesOf(q.IDs), receiptFor(idempotencyKey, q))
}

func (e *Engine) Claims(ctx context.Context, campaign string, page api.Page) (api.ClaimsPage, error) {
	return e.campaigns.Claims(ctx, campaign, page)
}

func (e *Engine) ClaimDetails(ctx context.Context, campaign, claim string) (api.ClaimDetails, error) {
	details, err := e.campaigns.ClaimDetails(ctx, campaign, claim)
	makeUnicode(details.IDs)
	makeUnicode(details.ReleasedIDs)
	return details, err
}
