package redisio

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
)

// Exporter writes a stream's periods as HyperLogLogs. One that is there already is united with ours, and no other value is replaced.
type Exporter struct {
	Redis    redis.UniversalClient
	Pattern  *rediskey.Pattern
	NoDashes bool // in dates

	API       ops.Operations
	Stream    string
	Selection api.Selection
	Warn      func(warning string)

	skips   skips
	summary Summary
	larger  int // keys that had ids which the stream has not
}

// CheckExport fails if the pattern cannot name a key.
func CheckExport(p *rediskey.Pattern) error {
	if p.Per == "" {
		return rediskey.ErrNoPeriod
	}
	if p.HasWildcard() {
		return errors.New(`an export has nothing to put for *; write \* for the character`)
	}
	return nil
}

// Run exports.
func (e *Exporter) Run(ctx context.Context) (Summary, error) {
	e.summary = Summary{Types: map[string]int64{}}
	e.skips = skips{warn: e.Warn}
	defer e.skips.sumUp()
	query := api.ExportQuery{Selection: e.Selection, By: strings.Join(e.Pattern.Fields, ","), Per: string(e.Pattern.Per)}
	for cursor := new(""); cursor != nil; {
		query.Cursor = *cursor
		page, err := e.API.Export(ctx, e.Stream, query)
		if err != nil {
			return e.summary, err
		}
		for _, warning := range page.Warnings {
			e.Warn(warning)
		}
		for cells := range slices.Chunk(page.Cells, pipelineKeys) {
			if err := e.write(ctx, cells); err != nil {
				return e.summary, fmt.Errorf("write to Redis: %w", err)
			}
		}
		cursor = page.Cursor
	}
	if e.larger > 0 {
		e.Warn(fmt.Sprintf("%d of the keys already had ids that the stream lacks; those are kept, so PFCOUNT is higher there", e.larger))
	}
	return e.summary, nil
}

// target is a key that is yet to be written.
type target struct {
	key string
	api.Cell
	held    *redis.StringCmd
	written *redis.Cmd
}

// replace sets a key if it still holds what was read, where "" stands for nothing. It keeps the key's time to live.
const replace = `if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[2], 'KEEPTTL')
return 1`

func (e *Exporter) skip(key string, err error) {
	e.summary.Skipped++
	e.skips.skip(key, err.Error())
}

func (e *Exporter) write(ctx context.Context, cells []api.Cell) error {
	var targets []*target
	for _, cell := range cells {
		if key, err := e.Pattern.Key(cell.Period, cell.Values, !e.NoDashes); err != nil {
			e.skip(key, err)
		} else {
			targets = append(targets, &target{key: key, Cell: cell})
		}
	}
	const tries = 20
	for pipe, try := e.Redis.Pipeline(), 0; len(targets) > 0 && try < tries; try++ {
		for _, t := range targets {
			t.held = pipe.Get(ctx, t.key)
		}
		if err := run(ctx, pipe); err != nil {
			return err
		}
		targets = slices.DeleteFunc(targets, func(t *target) bool { return !e.queue(ctx, pipe, t) })
		if err := run(ctx, pipe); err != nil {
			return err
		}
		targets = slices.DeleteFunc(targets, func(t *target) bool {
			done, _ := t.written.Bool() // a failure is tried again
			if done {
				e.summary.add(Sketch, t.Period)
			}
			return done
		})
	}
	for _, t := range targets {
		e.skip(t.key, errors.New("somebody keeps changing it"))
	}
	return nil
}

// queue adds a key's write to a pipeline, or skips the key.
func (e *Exporter) queue(ctx context.Context, pipe redis.Pipeliner, t *target) bool {
	if !errors.Is(t.held.Err(), redis.Nil) {
		var held, ours hll.Sketch
		if errors.Join(held.UnmarshalBinary([]byte(t.held.Val())), ours.UnmarshalBinary(t.Sketch)) != nil {
			e.skip(t.key, errors.New("it holds something other than a HyperLogLog"))
			return false
		}
		held.Merge(&ours)
		if !held.Equal(&ours) {
			e.larger++
			t.Sketch, _ = held.MarshalBinary() // it never fails
		}
	}
	t.written = pipe.Eval(ctx, replace, []string{t.key}, t.held.Val(), t.Sketch)
	return true
}
