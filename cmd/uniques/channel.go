package main

import (
	"cmp"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/render"
)

func newChannelCommand() *cobra.Command {
	channels := kind[api.Channel, api.ChannelList]{
		noun: "channel", deletion: "Delete a channel that has no campaigns, and forget its sends", columns: render.Channels,
		get: (*client.Client).Channel, list: (*client.Client).Channels, remove: (*client.Client).DeleteChannel,
		listing: func(all []api.Channel) api.ChannelList { return api.ChannelList{Channels: all} },
	}
	var wanted api.ChannelSettings
	putting := channels.putting(mirror{example: "  uniques channel create sms --once-per month --blocklists optouts --tz Asia/Shanghai", flags: func(cmd *cobra.Command) {
		cmd.Flags().StringVar(&wanted.OncePer, "once-per", "", "the `cap`: month, or such as 30d for the day of a claim and 30 more (default: 30d)")
		cmd.Flags().StringSliceVar(&wanted.Blocklists, "blocklists", nil, "all the `lists` whose ids are never claimed; '' for none")
		cmd.Flags().StringVar(&wanted.TZ, "tz", "", "the `zone` of days and months (default: UTC)")
	}}, "Change a channel's cap or blocklists", func(r request, old api.Channel) (api.Channel, error) {
		return r.PutChannel(r.ctx, r.args[0], api.ChannelSettings{
			OncePer: cmp.Or(wanted.OncePer, old.OncePer), TZ: cmp.Or(wanted.TZ, old.TZ),
			Blocklists: *cmp.Or(given(r.cmd, "blocklists", wanted.Blocklists), &old.Blocklists),
		})
	})
	var date string
	sends := uploading(mirror{
		use: "sends CHANNEL [FILE]", short: "Record past sends, so that the cap holds for them", keyed: true,
		long:    "Each row has an id and a time, unless --date gives the day of them all.",
		example: "  uniques channel sends sms sent.csv --id phone\n  uniques channel sends sms july.txt --date 2026-07-01",
		flags: func(cmd *cobra.Command) {
			cmd.Flags().StringVar(&date, "date", "", "the `day` of all the sends, such as 2026-07-01")
		},
	}, func(r request, file io.Reader, u api.Upload) (api.UploadReply, error) {
		return r.AddSends(r.ctx, r.args[0], r.key, date, file, u)
	})
	return newGroup("channel", "Set how often a channel may reach anyone, and whom it never may", slices.Concat(putting, channels.commands(), []*cobra.Command{sends})...)
}
