// Package ingestcmd has the commands that fill a stream: ingest from files, and consume from
// Kafka. The work is done by the packages under connect.
package ingestcmd

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/cli/backend"
	"github.com/uniques-dev/uniques/internal/cli/filecmd"
	"github.com/uniques-dev/uniques/internal/cli/report"
	"github.com/uniques-dev/uniques/internal/cli/streamcmd"
	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/connect/ingest"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
)

type ingestCommand struct {
	settings     streamcmd.SettingsFlags
	files        filecmd.Flags
	connect      backend.Flags
	follow, json bool
}

func NewIngestCommand() *cobra.Command {
	c := ingestCommand{connect: backend.Flags{Writes: true}}
	cmd := &cobra.Command{
		Use:   "ingest STREAM [FILE...]",
		Short: "Send files to a stream, each record once",
		Long: `Send files to a stream, each record once.

It reads what count reads, and makes the stream from the flags if it is new. A file
is known by its content, so it is safe to run again after the file has grown, been
rotated or been compressed, and after a crash. Standard input is always counted whole.`,
		Example: `  uniques ingest site --by path access.log*
  uniques ingest site --follow /var/log/nginx/access.log
  uniques ingest searches --data ./uniques-data --id user_id --by keyword searches.csv`,
		Args: usage.ArgsOfUse,
		RunE: c.run,
	}
	cmd.Flags().BoolVar(&c.follow, "follow", false, "go on with what is added to the files, through rotation, until interrupted")
	c.settings.Register(cmd)
	cmd.Flags().BoolVar(&c.json, "json", false, "write the summary as JSON")
	c.connect.Register(cmd)
	c.files.Register(cmd)
	return cmd
}

func (c *ingestCommand) run(cmd *cobra.Command, args []string) error {
	if _, err := c.settings.Apply(cmd, api.StreamSettings{}); err != nil && len(c.settings.ID) > 0 {
		return err
	}
	work, err := c.files.Prepare(cmd, args[1:])
	if err != nil {
		return err
	}
	defer work.Read.Temp.Close()
	return c.connect.With(cmd, func(server ops.Operations) error {
		job := &ingest.Job{
			API: server, Stream: args[0], Read: work.Read, Where: work.Where, Lists: work.Lists, TableBytes: work.TableBytes,
			Warn: report.WarnOnce(cmd.ErrOrStderr()),
		}
		if err := c.bindStream(cmd, job, work.Inputs); err != nil {
			return err
		}
		stopProgress := func() {}
		if !c.follow {
			job.RetryFor = 15 * time.Second
			job.Read.Progress, stopProgress = report.StartProgress(cmd.ErrOrStderr(), work.InputBytes)
		}
		err := c.send(cmd.Context(), job, work.Inputs)
		stopProgress()
		if err != nil && (!c.follow || cmd.Context().Err() == nil) {
			return err
		}
		return c.summarize(cmd.OutOrStdout(), job.Summary())
	})
}

// bindStream finds the stream's settings, or makes the stream. Flags that differ from those change it if they may.
func (c *ingestCommand) bindStream(cmd *cobra.Command, job *ingest.Job, inputs []input.Input) error {
	ctx := cmd.Context()
	existing, isNew, err := c.settings.Existing(ctx, job.API, job.Stream)
	if err != nil {
		return err
	}
	if err := usage.CheckNotAFile("stream", job.Stream, "run 'uniques stream create' first"); err != nil && isNew {
		return err
	}
	base := existing
	if cmd.Flags().Changed("tz") {
		base.TZ = c.files.Read.TZ
	}
	if isNew && len(job.Read.TimeFields) == 1 {
		base.Time = job.Read.TimeFields[0]
	}
	if isNew && len(c.settings.ID) == 0 {
		// Trouble with the file shows below.
		if source, _ := peek(ctx, &inputs[0], job.Read, input.Selection{IDs: []input.ID{{}}}); source != nil && source.IsWebLog() {
			base.ID = []string{"ip"}
		}
	}
	if job.Settings, err = c.settings.Apply(cmd, base); err != nil {
		return err
	}
	if job.Read.Zone, err = period.LoadZone(job.Settings.TZ); err != nil {
		return err
	}
	if job.Span, err = c.files.Within.Span(job.Read.Zone); err != nil || reflect.DeepEqual(job.Settings, existing) {
		return err
	}
	// A slip in a field's name must not leave a stream that can never be filled.
	selection, _ := ingest.Selection(job.Settings)
	if _, err := peek(ctx, &inputs[0], job.Read, selection); err != nil {
		return err
	}
	job.Settings, err = job.API.PutStream(ctx, job.Stream, job.Settings)
	return err
}

// peek detects an input without using it up. Of a pipe it sees what the first read gives.
func peek(ctx context.Context, source *input.Input, options input.Options, selection input.Selection) (*input.Source, error) {
	sample, isPipe, mayBeJSON := *source, source.Reader != nil, false
	if isPipe {
		head := make([]byte, 64<<10)
		n, _ := source.Reader.Read(head) // an error comes again
		source.Reader = io.MultiReader(bytes.NewReader(head[:n]), source.Reader)
		sample.Reader, mayBeJSON = bytes.NewReader(head[:n]), bytes.Contains(head[:n], []byte(`{"`))
	} else if !usage.IsRegular(source.Name) {
		return nil, nil
	}
	reader, err := input.Open(ctx, []input.Input{sample}, options, selection)
	if _, unknown := errors.AsType[*record.UnknownFieldError](err); err != nil && isPipe && (!unknown || mayBeJSON) {
		return nil, nil //nolint:nilerr // a part of a pipe may look cut off, and a JSON field may yet come
	} else if err != nil {
		return nil, err
	}
	defer reader.Close()
	for cursor := reader.NewCursor(); !isPipe && err == nil && reader.MissingField() != nil; {
		if _, _, err = cursor.Next(); errors.Is(err, io.EOF) {
			err = reader.MissingField()
		} else if err == nil {
			_, _, err = cursor.Parse(0)
		}
	}
	return reader.First(), err
}

// send takes files in their order, since links and max_values depend on that, unless it follows them.
func (c *ingestCommand) send(ctx context.Context, job *ingest.Job, inputs []input.Input) error {
	group, ctx := errgroup.WithContext(ctx)
	if !c.follow {
		group.SetLimit(1)
	}
	for _, input := range inputs {
		group.Go(func() error {
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case input.Reader != nil || !usage.IsRegular(input.Name):
				return job.SendStream(ctx, input)
			case c.follow:
				return job.Follow(ctx, input.Name)
			}
			return job.SendFile(ctx, input.Name)
		})
	}
	return group.Wait()
}

func (c *ingestCommand) summarize(w io.Writer, summary ingest.Summary) (err error) {
	if c.json {
		err = render.WriteJSON(w, summary, render.Style{})
	} else {
		n := render.Grouped
		_, err = fmt.Fprintf(w, "accepted %s, rejected %s, skipped %s; %s bytes had been counted before\n",
			n(summary.Accepted), n(summary.Rejected), n(summary.Skipped), n(summary.KnownBytes))
	}
	if err == nil && summary.Accepted == 0 && summary.Rejected > 0 {
		return errors.New("every event was rejected")
	}
	return err
}
