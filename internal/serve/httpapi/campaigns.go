package httpapi

import (
	"net/http"
	"reflect"
	"strconv"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/upload"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

func (s *Server) campaignRoutes() []route {
	const channel, one = "/v1/channels/{name}", "/v1/campaigns/{name}"
	v := s.Campaigns
	return []route{
		lists("/v1/channels", "listChannels", "List the channels", v.Channels, func(all []api.Channel) api.ChannelList { return api.ChannelList{Channels: all} }),
		puts(channel, "putChannel", "Make a channel, or change its cap and blocklists", v.PutChannel),
		gets(channel, "getChannel", "Show a channel", v.Channel),
		deletes(channel, admin, "deleteChannel", "Delete a channel that has no campaigns", func(c *call) error { return v.DeleteChannel(c.ctx, c.name()) }),
		{http.MethodPost, channel + "/sends", admin, "addSends", "Record past sends from a file", append([]string{"date"}, uploadParameters...), fileType,
			uploads(func(c *call, file upload.File) (api.UploadReply, error) {
				return v.AddSends(c.ctx, c.name(), c.query.Get("date"), file)
			})},

		lists("/v1/campaigns", "listCampaigns", "List the campaigns", v.List, func(all []api.Campaign) api.CampaignList { return api.CampaignList{Campaigns: all} }),
		puts(one, "putCampaign", "Make a campaign, or change its audience", v.Put),
		gets(one, "getCampaign", "Show a campaign", v.Get),
		deletes(one, admin, "deleteCampaign", "Delete a campaign and its claims", func(c *call) error { return v.Delete(c.ctx, c.name()) }),
		gets(one+"/reach", "reach", "Count whom a campaign can reach, and why not the others", v.Reach),
		{http.MethodPost, one + "/claim", writer, "claim", "Take ids to send to; it needs an Idempotency-Key", nil, reflect.TypeFor[api.ClaimQuery](),
			endpoint{handle: s.claim, status: http.StatusOK, reply: reflect.TypeFor[api.ClaimReply]()}},
		{http.MethodPost, one + "/release", writer, "release", "Give back ids that were not sent to", nil, reflect.TypeFor[api.ReleaseQuery](), replies(s.release)},
		{http.MethodGet, one + "/claims", reader, "listClaims", "List a campaign's claims, a page at a time", pageParameters, nil, replies(s.claims)},
		{http.MethodGet, one + "/claims/{claim}", reader, "getClaim", "Fetch a claim's ids again", nil, nil, replies(s.claimDetails)},
	}
}

// claim writes its own JSON, since encoding/json would take a third of its time.
func (s *Server) claim(c *call) error {
	query, err := decode[api.ClaimQuery](c)
	if err != nil {
		return err
	}
	reply, err := s.Campaigns.Claim(c.ctx, c.name(), query, c.idempotencyKey())
	if err != nil {
		return err
	}
	text := append(jsontext.AppendString(append(make([]byte, 0, 64+20*len(reply.IDs)), `{"claim":`...), reply.Claim), `,"ids":[`...)
	for i, id := range reply.IDs {
		if i > 0 {
			text = append(text, ',')
		}
		text = jsontext.AppendString(text, jsontext.Unicode(id))
	}
	text = append(strconv.AppendBool(append(text, `],"done":`...), reply.Done), "}\n"...)
	c.w.Header().Set("Content-Type", "application/json")
	c.w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	_, _ = c.w.Write(text) // it fails only if the caller has gone
	return nil
}

func (s *Server) release(c *call) (api.ReleaseReply, error) {
	q, receipt, err := decodeKeyed[struct {
		Claim string       `json:"claim"`
		IDs   jsontext.IDs `json:"ids"`
	}](c)
	if err != nil {
		return api.ReleaseReply{}, err
	}
	return s.Campaigns.Release(c.ctx, c.name(), q.Claim, q.IDs, receipt)
}

func (s *Server) claims(c *call) (api.ClaimsPage, error) {
	page, err := c.page()
	if err != nil {
		return api.ClaimsPage{}, err
	}
	return s.Campaigns.Claims(c.ctx, c.name(), page)
}

func (s *Server) claimDetails(c *call) (api.ClaimDetails, error) {
	details, err := s.Campaigns.ClaimDetails(c.ctx, c.name(), c.PathValue("claim"))
	makeUnicode(details.IDs)
	makeUnicode(details.ReleasedIDs)
	return details, err
}

func makeUnicode(ids []string) {
	for i, id := range ids {
		ids[i] = jsontext.Unicode(id)
	}
}
