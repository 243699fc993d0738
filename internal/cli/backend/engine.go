package backend

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/engine/backup"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
)

// WithEngine opens a store for the length of use. With writes, it also folds and sweeps.
func WithEngine(ctx context.Context, where *StoreFlags, log *slog.Logger, writes bool, use func(*engine.Engine) error) (err error) {
	s, err := where.Open(ctx, log, writes)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	// A damaged block must not keep the store from opening.
	if err := backup.CheckWhole(ctx, s); err != nil && !errors.Is(err, api.ErrDamaged) {
		return err
	}
	e := engine.New(s, time.Now)
	if !writes {
		return use(e)
	}
	note := func(err error) {
		if err != nil {
			log.Error("upkeep failed, and will be tried again", "error", httpapi.Loggable(err))
		}
	}
	upkeep, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { e.Run(upkeep, note) })
	err = use(e)
	stop()
	running.Wait()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if failed := e.Tidy(last); last.Err() == nil {
		note(failed)
	}
	return err
}

// Check opens a store, and reads all of it.
func (f *StoreFlags) Check(ctx context.Context, log *slog.Logger) (report backup.Report, err error) {
	err = WithEngine(ctx, f, log, false, func(e *engine.Engine) error {
		report, err = e.Check(ctx)
		return err
	})
	return report, err
}
