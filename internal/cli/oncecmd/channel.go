package oncecmd

import (
	"cmp"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/render"
)

func NewChannelCommand() *cobra.Command {
	channels := call.Kind[api.Channel, api.ChannelList]{
		Noun: "channel", Deletion: "Delete a channel that has no campaigns, and forget its sends", Columns: render.Channels,
		Get: ops.Operations.Channel, List: ops.Operations.Channels, Remove: ops.Operations.DeleteChannel,
		Listing: func(all []api.Channel) api.ChannelList { return api.ChannelList{Channels: all} },
	}
	var wanted api.ChannelSettings
	putting := channels.Putting(call.Spec{Example: "  uniques channel create sms --once-per month --blocklists optouts --tz Asia/Shanghai", Flags: func(cmd *cobra.Command) {
		cmd.Flags().StringVar(&wanted.OncePer, "once-per", "", "the `cap`: month, or such as 30d for the day of a claim and 30 more (default: 30d)")
		cmd.Flags().StringSliceVar(&wanted.Blocklists, "blocklists", nil, "all the `lists` whose ids are never claimed; '' for none")
		cmd.Flags().StringVar(&wanted.TZ, "tz", "", "the `zone` of days and months (default: UTC)")
	}}, "Change a channel's cap or blocklists", func(r call.Request, old api.Channel) (api.Channel, error) {
		return r.PutChannel(r.Ctx, r.Args[0], api.ChannelSettings{
			OncePer: cmp.Or(wanted.OncePer, old.OncePer), TZ: cmp.Or(wanted.TZ, old.TZ),
			Blocklists: *cmp.Or(call.Given(r.Cmd, "blocklists", wanted.Blocklists), &old.Blocklists),
		})
	})
	var date string
	sends := uploading(call.Spec{
		Use: "sends CHANNEL [FILE]", Short: "Record past sends, so that the cap holds for them", Keyed: true,
		Long:    "Each row has an id and a time, unless --date gives the day of them all.",
		Example: "  uniques channel sends sms sent.csv --id phone\n  uniques channel sends sms july.txt --date 2026-07-01",
		Flags: func(cmd *cobra.Command) {
			cmd.Flags().StringVar(&date, "date", "", "the `day` of all the sends, such as 2026-07-01")
		},
	}, func(r call.Request, file io.Reader, u api.Upload) (api.UploadReply, error) {
		return r.AddSends(r.Ctx, r.Args[0], r.Key, date, file, u)
	})
	return usage.NewGroup("channel", "Set how often a channel may reach anyone, and whom it never may", slices.Concat(putting, channels.Commands(), []*cobra.Command{sends})...)
}
