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
	var caps []string
	putting := channels.Putting(call.Spec{Example: "  uniques channel create sms --cap 1/day --cap 3/7d --blocklists optouts --tz Asia/Shanghai", Flags: func(cmd *cobra.Command) {
		cmd.Flags().StringSliceVar(&caps, "cap", nil, "a `rule` such as 1/60s, 3/7d or 6/month; repeat it for all of them, or '' for none")
		cmd.Flags().StringVar(&wanted.OncePer, "once-per", "", "one send per `time`: month, or such as 30d for its day and 30 more; '' for none (default with no --cap: 30d)")
		cmd.Flags().StringSliceVar(&wanted.Blocklists, "blocklists", nil, "all the `lists` whose ids are never sent to; '' for none")
		cmd.Flags().StringSliceVar(&wanted.Normalize, "normalize", nil, "the id `rules`, such as phone:US (default: those of its first list)")
		cmd.Flags().StringVar(&wanted.TZ, "tz", "", "the `zone` of days, weeks and months (default: UTC)")
	}}, "Change a channel's caps or blocklists", func(r call.Request, old api.Channel) (channel api.Channel, err error) {
		settings := api.ChannelSettings{
			OncePer: *cmp.Or(call.Given(r.Cmd, "once-per", wanted.OncePer), &old.OncePer), TZ: cmp.Or(wanted.TZ, old.TZ), Normalize: wanted.Normalize,
			Blocklists: *cmp.Or(call.Given(r.Cmd, "blocklists", wanted.Blocklists), &old.Blocklists),
		}
		if r.Cmd.Flags().Changed("cap") {
			if settings.Caps, err = parseCaps(caps); err != nil {
				return old, err
			}
		}
		channel, err = r.PutChannel(r.Ctx, r.Args[0], settings)
		r.Warn(channel.Warnings...)
		return channel, err
	})
	var date string
	sends := uploading(call.Spec{
		Use: "sends CHANNEL [FILE]", Short: "Record past sends, so that the caps hold for them", Keyed: true,
		Long:    "Each row has an id and a time, unless --date gives the day of them all.",
		Example: "  uniques channel sends sms sent.csv --id phone\n  uniques channel sends sms july.txt --date 2026-07-01",
		Flags: func(cmd *cobra.Command) {
			cmd.Flags().StringVar(&date, "date", "", "the `day` of all the sends, such as 2026-07-01")
		},
	}, func(r call.Request, file io.Reader, u api.Upload) (api.UploadReply, error) {
		return r.AddSends(r.Ctx, r.Args[0], r.Key, date, file, u)
	})
	return usage.NewGroup("channel", "Set how often a channel may reach anyone, and whom it never may", slices.Concat(putting, channels.Commands(), []*cobra.Command{newAllowCommand(), newChannelWhyCommand(), sends})...)
}
