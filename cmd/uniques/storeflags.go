package main

import (
	"cmp"
	"context"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
)

const defaultData = "uniques-data"

// storeFlags say which store a process opens for itself.
type storeFlags struct{ data string }

// register takes the help of --data, since only some commands have a default for it.
func (f *storeFlags) register(cmd *cobra.Command, dataHelp string) {
	cmd.Flags().StringVar(&f.data, "data", "", dataHelp)
}

// given reports whether a store is named.
func (f *storeFlags) given() bool { return f.data != "" }

// readEnvironment fills in what the flags have left out.
func (f *storeFlags) readEnvironment() { f.data = cmp.Or(f.data, os.Getenv("UNIQUES_DATA")) }

// String names the store, with no password.
func (f *storeFlags) String() string { return cmp.Or(f.data, defaultData) }

// open opens the store. Only with create is a new one made.
func (f *storeFlags) open(_ context.Context, log *slog.Logger, create bool) (store.Store, error) {
	return pebblestore.Open(cmp.Or(f.data, defaultData), pebblestore.Options{Log: log, MustExist: !create})
}
