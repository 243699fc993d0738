package main

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/store/redisstore"
	"github.com/uniques-dev/uniques/internal/store/redisurl"
)

// childSettings are what a server is started with. It has a folder or a Redis.
type childSettings struct {
	Address, Dir, Redis string
	Now                 int64
	Faults              bool
}

func (c childSettings) open(ctx context.Context, disk vfs.FS, log *slog.Logger) (store.Store, error) {
	if c.Redis == "" {
		return pebblestore.Open(c.Dir, pebblestore.Options{FS: disk, Log: log})
	}
	where, err := redisurl.Parse(c.Redis)
	if err != nil {
		return nil, err
	}
	var options redisstore.Options
	if c.Faults {
		options.Replicas = 1
	}
	return redisstore.Open(ctx, where, options)
}

// serve is the product's server, with a clock that is set from outside. It never stops cleanly.
func serve(ctx context.Context, encoded string) error {
	go func() { // standard input ends with the parent, however that ends
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	var settings childSettings
	if err := json.Unmarshal([]byte(encoded), &settings); err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	if settings.Faults {
		log = slog.New(slog.DiscardHandler) // failures are expected, and the parent judges them
	}
	disk := newFaultyDisk()
	s, err := settings.open(ctx, disk, log)
	if err != nil {
		return err
	}
	var now atomic.Int64
	now.Store(settings.Now)
	e := engine.New(s, func() time.Time { return time.Unix(now.Load(), 0) })
	go e.Run(ctx, func(err error) {
		if ctx.Err() == nil && !settings.Faults {
			log.Error("upkeep failed", "error", err)
			os.Exit(1)
		}
	})
	mux := http.NewServeMux()
	mux.Handle("/", httpapi.New(httpapi.Config{Engine: e, Log: log}))
	mux.HandleFunc("POST /soak/{action}", func(w http.ResponseWriter, r *http.Request) {
		moment, err := strconv.ParseInt(r.FormValue("now"), 10, 64)
		var reply sample
		switch action := r.PathValue("action"); {
		case err != nil, action == "ready":
		case strings.HasPrefix(action, "disk-"):
			disk.state.Store(&action)
			// The load may have ended, and only a write meets the fault.
			time.AfterFunc(2*time.Second, func() { _ = s.Write(ctx, 0, &store.Write{}) })
		case action == "clock":
			now.Store(moment)
		case action == "tidy":
			err = e.Tidy(r.Context())
		default:
			reply, err = sampleOf(r.Context(), s)
		}
		if err != nil {
			http.Error(w, err.Error(), api.StatusFor(err))
			return
		}
		_ = json.NewEncoder(w).Encode(reply) // it fails only if the parent has gone
	})
	return (&http.Server{Addr: settings.Address, Handler: mux, ReadHeaderTimeout: time.Minute}).ListenAndServe()
}

func sampleOf(ctx context.Context, s store.Store) (measured sample, err error) {
	for shard := 0; shard < s.Info().Shards && err == nil; shard++ {
		err = s.Scan(ctx, shard, func(key store.Key, value []byte) error {
			measured[keys]++
			measured[storedKB] += float64(len(key.Group)+len(key.Name)+len(value)) / 1e3
			return nil
		})
	}
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	measured[heapMB], measured[residentMB] = float64(memory.HeapAlloc)/1e6, residentBytes()/1e6
	measured[goroutines] = float64(runtime.NumGoroutine())
	return measured, err
}
