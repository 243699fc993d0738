package oncecmd

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/render"
)

// parseCaps reads rules such as 3/7d. The engine checks their numbers.
func parseCaps(texts []string) ([]api.Cap, error) {
	caps := []api.Cap{}
	for _, text := range texts {
		digits, per, ok := strings.Cut(text, "/")
		count, err := strconv.Atoi(strings.TrimSpace(digits))
		if !ok || err != nil {
			return nil, usage.WrongCall(fmt.Sprintf("--cap: cannot read %q: want a count and a time, as in 3/7d or 1/day", text))
		}
		caps = append(caps, api.Cap{Count: count, Per: strings.TrimSpace(per)})
	}
	return caps, nil
}

func newAllowCommand() *cobra.Command {
	var mark bool
	return call.Spec{
		Use: "allow CHANNEL ID...", Short: "Ask whether to send to some ids now, and count the sends", Keyed: true,
		Long:    "With - for the ids, they are the lines of standard input. The exit code is 0 even if some are refused.",
		Example: "  uniques channel allow codes '(202) 555-0143' --idempotency-key login-81",
		Flags: func(cmd *cobra.Command) {
			cmd.Flags().BoolVar(&mark, "mark", true, "count a send to each id that is allowed; --mark=false only asks")
		},
		Run: func(r call.Request) error {
			ids, err := idsOf(r, r.Args[1:])
			if err != nil {
				return err
			}
			reply, err := r.Allow(r.Ctx, r.Args[0], r.Key, api.AllowQuery{IDs: ids, Mark: &mark})
			if err != nil {
				return err
			}
			return render.WriteItems(r.Out, r.Style, reply, render.Verdicts, reply.Results...)
		},
	}.Command()
}

func newChannelWhyCommand() *cobra.Command {
	return call.Spec{Use: "why CHANNEL ID", Short: "Show whether an id may be sent to, and the sends and blocklists that decide it", Run: func(r call.Request) error {
		why, err := r.ChannelWhy(r.Ctx, r.Args[0], r.Args[1])
		err = call.WriteItem(r, render.ChannelWhys, why, err)
		if err != nil || r.Style.Format != render.Table || len(why.Sends) == 0 {
			return err
		}
		if _, err := fmt.Fprintln(r.Out); err != nil {
			return err
		}
		return render.WriteItems(r.Out, r.Style, why, render.PastSends, why.Sends...)
	}}.Command()
}

func newCampaignWhyCommand() *cobra.Command {
	return call.Spec{Use: "why CAMPAIGN ID", Short: "Show whether a campaign can claim an id, and if not, why", Run: func(r call.Request) error {
		why, err := r.CampaignWhy(r.Ctx, r.Args[0], r.Args[1])
		return call.WriteItem(r, render.CampaignWhys, why, err)
	}}.Command()
}
