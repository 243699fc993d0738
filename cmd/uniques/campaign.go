package main

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/render"
)

func newCampaignCommand() *cobra.Command {
	campaigns := kind[api.Campaign, api.CampaignList]{
		noun: "campaign", deletion: "Delete a campaign and its claims; their ids stay capped", columns: render.Campaigns,
		get: (*client.Client).Campaign, list: (*client.Client).Campaigns, remove: (*client.Client).DeleteCampaign,
		listing: func(all []api.Campaign) api.CampaignList { return api.CampaignList{Campaigns: all} },
	}
	var channel string
	var audience setFlags
	putting := campaigns.putting(mirror{
		use: " [EXPRESSION]", long: "The audience is a set. " + setsHelp,
		example: "  uniques campaign create spring --channel sms --all list=customers --all site,last=30d --none shop,last=30d",
		flags: func(cmd *cobra.Command) {
			cmd.Flags().StringVar(&channel, "channel", "", "the `channel` whose cap and blocklists hold")
			audience.register(cmd)
		},
	}, "Change a campaign's audience", func(r request, old api.Campaign) (api.Campaign, error) {
		set, err := audience.expression(r.cmd, r.args[1:])
		if channel = cmp.Or(channel, old.Channel); err == nil && channel == "" {
			err = wrongCall("name the campaign's channel with --channel")
		}
		if err != nil {
			return old, err
		}
		return r.PutCampaign(r.ctx, r.args[0], api.CampaignSettings{Channel: channel, Audience: set})
	})
	return newGroup("campaign", "Hand out an audience to senders, each id once", slices.Concat(putting, campaigns.commands(), []*cobra.Command{
		mirror{use: "reach CAMPAIGN", short: "Count whom a campaign can reach, and why not the others", run: func(r request) error {
			reach, err := r.Reach(r.ctx, r.args[0])
			r.warn(reach.Warnings...)
			return writeItem(r, render.Reaches, reach, err)
		}}.command(),
		newClaimCommand(),
		mirror{
			use: "release CAMPAIGN CLAIM [ID...]", short: "Give back ids that were not sent to, and say how many", keyed: true, run: release,
			long: "With no ids, it is all of the claim's. With -, they are the lines of standard input.",
		}.command(),
		mirror{use: "claims CAMPAIGN [CLAIM]", short: "List a campaign's claims, or fetch one's ids again", run: showClaims}.command(),
	})...)
}

func release(r request) (err error) {
	query := api.ReleaseQuery{Claim: r.args[1]}
	if len(r.args) > 2 {
		if query.IDs, err = idsOf(r, r.args[2:]); err != nil {
			return err
		}
	}
	reply, err := r.Release(r.ctx, r.args[0], r.key, query)
	r.warn(reply.Warnings...)
	return writeNumber(r, reply, "released", reply.Released, err)
}

func showClaims(r request) error {
	if len(r.args) > 1 {
		details, err := r.ClaimDetails(r.ctx, r.args[0], r.args[1])
		if err != nil {
			return err
		}
		if details.Released > 0 && r.style.Format != render.JSON {
			r.warn(render.Grouped(details.Released) + " of these were released; --json says which")
		}
		return render.WriteIDs(r.w, r.style, details, details.IDs)
	}
	all := api.ClaimsPage{Claims: []api.ClaimSummary{}}
	for page, err := range api.Pages(0, func(p api.Page) (api.ClaimsPage, error) { return r.Claims(r.ctx, r.args[0], p) }) {
		if err != nil {
			return err
		}
		all.Claims = append(all.Claims, page.Claims...)
	}
	return render.WriteItems(r.w, r.style, all, render.Claims, all.Claims...)
}
