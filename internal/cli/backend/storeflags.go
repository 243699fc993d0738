package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/engine/migrate"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/store/redisstore"
	"github.com/uniques-dev/uniques/internal/store/redisurl"
)

const defaultData = "uniques-data"

// StoreFlags say which store a process opens for itself. The numbers are text, so that a 0 can override a variable.
type StoreFlags struct {
	data, redis              string
	prefix, replicas, shards string
}

// Register takes the help of --data, since only some commands have a default for it.
func (f *StoreFlags) Register(cmd *cobra.Command, dataHelp string) {
	flags := cmd.Flags()
	flags.StringVar(&f.data, "data", "", dataHelp)
	flags.StringVar(&f.redis, "redis", "", "open the store in the Redis at this `URL` (default: UNIQUES_REDIS, the safer place for a password)")
	flags.StringVar(&f.prefix, "redis-prefix", "", "the `text` that starts the store's keys (default: "+redisstore.DefaultPrefix+")")
	flags.StringVar(&f.replicas, "redis-replicas", "", "wait until this `number` of replicas have each write (default: 0)")
	flags.StringVar(&f.shards, "redis-shards", "", fmt.Sprintf("the `number` of shards of a new Redis store (default: %d)", redisstore.DefaultShards))
}

// Given reports whether a store is named. A companion of --redis counts, so that it is never silently ignored.
func (f *StoreFlags) Given() bool { return *f != StoreFlags{} }

// ReadEnvironment fills in what the flags have left out.
func (f *StoreFlags) ReadEnvironment() {
	if !f.Given() {
		f.data, f.redis = os.Getenv("UNIQUES_DATA"), os.Getenv("UNIQUES_REDIS")
	} else if f.data == "" {
		f.redis = cmp.Or(f.redis, os.Getenv("UNIQUES_REDIS"))
	}
	if f.redis != "" {
		f.prefix = cmp.Or(f.prefix, os.Getenv("UNIQUES_REDIS_PREFIX"))
		f.replicas = cmp.Or(f.replicas, os.Getenv("UNIQUES_REDIS_REPLICAS"))
		f.shards = cmp.Or(f.shards, os.Getenv("UNIQUES_REDIS_SHARDS"))
	}
}

// String names the store, with no password.
func (f *StoreFlags) String() string {
	if f.redis == "" {
		return cmp.Or(f.data, defaultData)
	}
	where, err := redisurl.Parse(f.redis)
	if err != nil {
		return "Redis"
	}
	return where.String()
}

// Open opens the store, and migrates it if it has an older format. Only with create is a new one made.
func (f *StoreFlags) Open(ctx context.Context, log *slog.Logger, create bool) (store.Store, error) {
	s, err := f.open(ctx, log, create)
	if err != nil {
		return nil, err
	}
	if err := migrate.Run(ctx, s, log); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (f *StoreFlags) open(ctx context.Context, log *slog.Logger, create bool) (store.Versioned, error) {
	switch {
	case f.redis != "" && f.data != "":
		return nil, usage.WrongCall("give --data (UNIQUES_DATA) or --redis (UNIQUES_REDIS), not both")
	case f.redis != "":
		return f.openRedis(ctx, create)
	case f.prefix+f.replicas+f.shards != "":
		return nil, usage.WrongCall("--redis-prefix, --redis-replicas and --redis-shards need --redis")
	}
	return pebblestore.Open(cmp.Or(f.data, defaultData), pebblestore.Options{Log: log, MustExist: !create})
}

func (f *StoreFlags) openRedis(ctx context.Context, create bool) (store.Versioned, error) {
	const maxReplicas = 100
	where, urlErr := redisurl.Parse(f.redis)
	replicas, replicasErr := numberBetween(f.replicas, 0, maxReplicas)
	shards, shardsErr := numberBetween(f.shards, 1, redisstore.MaxShards)
	if err := cmp.Or(usage.WrongFlag("redis", urlErr), usage.WrongFlag("redis-prefix", redisstore.CheckPrefix(f.prefix)),
		usage.WrongFlag("redis-replicas", replicasErr), usage.WrongFlag("redis-shards", shardsErr)); err != nil {
		return nil, err
	}
	return redisstore.Open(ctx, where, redisstore.Options{Prefix: f.prefix, Shards: shards, Replicas: replicas, MustExist: !create})
}

// numberBetween gives 0 for no text.
func numberBetween(text string, low, high int) (int, error) {
	n, err := strconv.Atoi(text)
	if text != "" && (err != nil || n < low || n > high) {
		return 0, fmt.Errorf("want a number from %d to %d, not %.20q", low, high, text)
	}
	return n, nil
}

// TextLog is for what a store has to say during a command.
func TextLog(cmd *cobra.Command) *slog.Logger {
	return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
}
