package oncecmd

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/backend"
	"github.com/uniques-dev/uniques/internal/cli/call"
	"github.com/uniques-dev/uniques/internal/cli/oncecmd/drain"
	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/render"
)

type claimCommand struct {
	connect backend.Flags
	output  report.Flags
	all     bool
	limit   int
	key     string
}

func newClaimCommand() *cobra.Command {
	c := claimCommand{connect: backend.Flags{Writes: true}}
	cmd := &cobra.Command{
		Use:   "claim CAMPAIGN",
		Short: "Take ids to send to, which nobody else is given",
		Long: `Take ids to send to, which nobody else is given.

With --all, it claims all who are reachable, and keeps its place in a journal
beside the file. If it is interrupted, run the same command again: no id is lost
or doubled. It never writes over the ids of an earlier run.`,
		Example: `  uniques campaign claim spring --limit 500 --idempotency-key monday-1
  uniques campaign claim spring --all -o send.csv`,
		Args: usage.ArgsOfUse,
		RunE: c.run,
	}
	cmd.Flags().BoolVar(&c.all, "all", false, "claim all who are reachable, into the file that -o names")
	cmd.Flags().IntVar(&c.limit, "limit", 0, "the most ids of a claim (default: 1000, or with --all 10000)")
	call.RegisterKey(cmd, &c.key)
	cmd.MarkFlagsMutuallyExclusive("all", "idempotency-key")
	c.output.Register(cmd)
	c.connect.Register(cmd)
	return cmd
}

func (c *claimCommand) run(cmd *cobra.Command, args []string) error {
	c.output.InferFormat()
	if c.all {
		return c.claimAll(cmd, args[0])
	}
	key := cmp.Or(c.key, rand.Text())
	asked := false
	err := call.Ask(cmd, &c.connect, &c.output, func(server ops.Operations, w io.Writer, style render.Style) error {
		reply, err := server.Claim(cmd.Context(), args[0], key, api.ClaimQuery{Limit: call.Given(cmd, "limit", c.limit)})
		asked = !api.IsRefusal(err)
		if err != nil {
			return err
		}
		if style.Format != render.JSON {
			fmt.Fprintf(cmd.ErrOrStderr(), "claim %s, size %s, done %t\n", cmp.Or(reply.Claim, "none"), render.Grouped(int64(len(reply.IDs))), reply.Done)
		}
		return render.WriteIDs(w, style, reply, reply.IDs)
	})
	if err != nil && asked {
		return fmt.Errorf("%w; to get any ids that were claimed, run it again with --idempotency-key %s", err, key)
	}
	return err
}

func (c *claimCommand) claimAll(cmd *cobra.Command, campaign string) error {
	path := c.output.Path
	if path == "" || path == "-" || strings.HasPrefix(path, "/dev/") {
		return usage.WrongCall("--all needs -o and a file, so that no claimed id can be lost")
	}
	return c.connect.With(cmd, func(server ops.Operations) error {
		job := drain.Job{API: server, Campaign: campaign, Limit: *cmp.Or(call.Given(cmd, "limit", c.limit), new(10_000)), Path: path, Style: c.output.ReplyStyle(cmd, io.Discard)}
		result, err := job.Run(cmd.Context())
		switch {
		case err != nil:
		case result.LeftAlone:
			fmt.Fprintf(cmd.ErrOrStderr(), "nobody is reachable; %s is left as it was\n", render.Printable(path))
		default:
			fmt.Fprintf(cmd.ErrOrStderr(), "claimed %s\n", render.Grouped(result.IDs))
		}
		return err
	})
}
