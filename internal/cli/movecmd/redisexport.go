package movecmd

import (
	"github.com/redis/go-redis/v9"
	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/backend"
	"github.com/uniques-dev/uniques/internal/cli/queryflags"
	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/connect/redisio"
	"github.com/uniques-dev/uniques/internal/engine/ops"
)

func newRedisExportCommand() *cobra.Command {
	var keys keyFlags
	var connect backend.Flags
	var within queryflags.Range
	var e redisio.Exporter
	cmd := &cobra.Command{
		Use:   "export STREAM",
		Short: "Write a stream's periods to Redis, as keys that PFCOUNT reads",
		Long: `Write a stream's periods to Redis, as keys that PFCOUNT reads.

A HyperLogLog that is there already is united with the stream's, so it is safe to repeat.
A key that holds anything else is left alone and named, and the exit code is then 1.`,
		Example: `  uniques redis export site --target redis://localhost:6379 --key 'uv:{page}:{date}' --last 30d`,
		Args:    usage.ArgsOfUse,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if e.Pattern, err = keys.pattern(); err == nil {
				err = usage.WrongFlag("key", redisio.CheckExport(e.Pattern))
			}
			if err != nil {
				return err
			}
			e.Stream, e.Selection.ID, e.Warn = args[0], keys.id, report.WarnOnce(cmd.ErrOrStderr())
			e.Selection.From, e.Selection.To, e.Selection.Last = within.From, within.To, within.Last
			return keys.with(cmd, func(target redis.UniversalClient) error {
				return connect.With(cmd, func(server ops.Operations) error {
					e.Redis, e.API = target, server
					summary, err := e.Run(cmd.Context())
					if err != nil {
						return err
					}
					return keys.summarize(cmd, "exported", summary)
				})
			})
		},
	}
	keys.register(cmd, "target")
	flags := cmd.Flags()
	flags.StringArrayVar(&e.Selection.Where, "where", nil, "a `condition` F=V on a field of the pattern")
	within.Register(cmd)
	flags.BoolVar(&e.NoDashes, "no-dashes", false, "write dates as 20260701")
	connect.Register(cmd)
	return cmd
}
