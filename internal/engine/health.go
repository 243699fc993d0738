package engine

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/uniques-dev/uniques/internal/engine/backup"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
	"github.com/uniques-dev/uniques/internal/store"
)

// Ping fails unless the store is fit to serve.
func (e *Engine) Ping(ctx context.Context) error { return store.Ping(ctx, e.Store) }

func (e *Engine) Backup(ctx context.Context, w io.Writer) error {
	began := e.Now()
	if err := backup.Write(ctx, e.Store, referrers(), w, began); err != nil {
		return err
	}
	_ = backup.NoteTaken(ctx, e.Store, began) // the backup stands, even if the store is too full for the note
	return nil
}

// Check reads the whole store, and names what is damaged.
func (e *Engine) Check(ctx context.Context) (backup.Report, error) {
	return backup.CheckStore(ctx, e.catalog)
}

// Health is what an operator watches.
type Health struct {
	// Store is nil for a store that cannot tell.
	Store *store.Health
	// Streams has what this process has written to each stream.
	Streams []stream.Activity
	// LastBackup is when the last whole backup began, in any process. It is zero if there has been none.
	LastBackup time.Time
}

// Health needs the store only for the last backup and the list of streams. With an error, the rest is still there.
func (e *Engine) Health(ctx context.Context) (health Health, err error) {
	if monitored, ok := e.Store.(store.Monitored); ok {
		health.Store = new(monitored.Health())
	}
	var backupErr error
	health.LastBackup, backupErr = backup.LastTaken(ctx, e.Store)
	health.Streams, err = e.streams.Activities(ctx)
	for i := range health.Streams {
		health.Streams[i].Stream = jsontext.Unicode(health.Streams[i].Stream)
	}
	return health, errors.Join(backupErr, err)
}
