package oncecmd

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/queryflags"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewCampaignCommand() *cobra.Command {
	campaigns := call.Kind[api.Campaign, api.CampaignList]{
		Noun: "campaign", Deletion: "Delete a campaign and its claims; their ids stay capped", Columns: render.Campaigns,
		Get: ops.Operations.Campaign, List: ops.Operations.Campaigns, Remove: ops.Operations.DeleteCampaign,
		Listing: func(all []api.Campaign) api.CampaignList { return api.CampaignList{Campaigns: all} },
	}
	var channel string
	var strict bool
	var audience queryflags.Set
	putting := campaigns.Putting(call.Spec{
		Use: " [EXPRESSION]", Long: "The audience is a set. " + queryflags.SetHelp,
		Example: "  uniques campaign create spring --channel sms --all list=customers --all site,last=30d --none shop,last=30d",
		Flags: func(cmd *cobra.Command) {
			cmd.Flags().StringVar(&channel, "channel", "", "the `channel` whose caps and blocklists hold")
			audience.Register(cmd)
			cmd.Flags().BoolVar(&strict, "strict", false, "fail if a blocklist or a past send has ids of the audience only in another spelling")
		},
	}, "Change a campaign's audience", func(r call.Request, old api.Campaign) (api.Campaign, error) {
		set, err := audience.Expression(r.Cmd, r.Args[1:])
		channel = cmp.Or(channel, old.Channel)
		if err == nil && channel == "" {
			err = usage.WrongCall("name the campaign's channel with --channel")
		}
		if err != nil {
			return old, err
		}
		campaign, err := r.PutCampaign(r.Ctx, r.Args[0], api.CampaignSettings{Channel: channel, Audience: set, Strict: strict})
		r.Warn(campaign.Warnings...)
		return campaign, err
	})
	return usage.NewGroup("campaign", "Hand out an audience to senders, each id once", slices.Concat(putting, campaigns.Commands(), []*cobra.Command{
		call.Spec{Use: "reach CAMPAIGN", Short: "Count whom a campaign can reach, and why not the others", Run: func(r call.Request) error {
			reach, err := r.Reach(r.Ctx, r.Args[0])
			r.Warn(reach.Warnings...)
			return call.WriteItem(r, render.Reaches, reach, err)
		}}.Command(),
		newCampaignWhyCommand(),
		newClaimCommand(),
		call.Spec{
			Use: "release CAMPAIGN CLAIM [ID...]", Short: "Give back ids that were not sent to, and say how many", Keyed: true, Run: release,
			Long: "With no ids, it is all of the claim's. With -, they are the lines of standard input.",
		}.Command(),
		call.Spec{Use: "claims CAMPAIGN [CLAIM]", Short: "List a campaign's claims, or fetch one's ids again", Run: showClaims}.Command(),
	})...)
}

func release(r call.Request) (err error) {
	query := api.ReleaseQuery{Claim: r.Args[1]}
	if len(r.Args) > 2 {
		if query.IDs, err = idsOf(r, r.Args[2:]); err != nil {
			return err
		}
	}
	reply, err := r.Release(r.Ctx, r.Args[0], r.Key, query)
	r.Warn(reply.Warnings...)
	return call.WriteNumber(r, reply, "released", reply.Released, err)
}

func showClaims(r call.Request) error {
	if len(r.Args) > 1 {
		details, err := r.ClaimDetails(r.Ctx, r.Args[0], r.Args[1])
		if err != nil {
			return err
		}
		if details.Released > 0 && r.Style.Format != render.JSON {
			r.Warn(render.Grouped(details.Released) + " of these were released; --json says which")
		}
		return render.WriteIDs(r.Out, r.Style, details, details.IDs)
	}
	all := api.ClaimsPage{Claims: []api.ClaimSummary{}}
	for page, err := range api.Pages(0, func(p api.Page) (api.ClaimsPage, error) { return r.Claims(r.Ctx, r.Args[0], p) }) {
		if err != nil {
			return err
		}
		all.Claims = append(all.Claims, page.Claims...)
	}
	return render.WriteItems(r.Out, r.Style, all, render.Claims, all.Claims...)
}
