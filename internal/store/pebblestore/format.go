package pebblestore

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/internal/store"
)

// formatFile has one line, which says what the folder is. It is read before Pebble touches anything.
const formatFile = "UNIQUES"

// Format implements [store.Versioned].
func (s *Store) Format() store.Format { return s.format }

// SetFormat implements [store.Versioned]. It replaces the file by a rename, so a crash leaves the old one or the new one.
func (s *Store) SetFormat(_ context.Context, format store.Format) error {
	path := s.fs.PathJoin(s.dir, formatFile)
	file, err := s.fs.Create(path+".new", vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, format.Describe("1 shard")+"\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := s.fs.Rename(path+".new", path); err != nil {
		return err
	}
	dir, err := s.fs.OpenDir(s.dir)
	if err != nil {
		return err
	}
	if err := errors.Join(dir.Sync(), dir.Close()); err != nil {
		return err
	}
	s.format = format
	return nil
}

// readFormat makes a new store if the folder has none, unless one must exist.
func (s *Store) readFormat(mustExist bool) error {
	file, err := s.fs.Open(s.fs.PathJoin(s.dir, formatFile))
	switch {
	case errors.Is(err, fs.ErrNotExist) && mustExist:
		return errors.New("there is none")
	case errors.Is(err, fs.ErrNotExist):
		return s.create()
	case err != nil:
		return err
	}
	text, err := io.ReadAll(io.LimitReader(file, 200))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	s.format, _, err = store.ParseDescription(string(text))
	return err
}

func (s *Store) create() error {
	if err := s.fs.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	names, err := s.fs.List(s.dir)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(names, func(name string) bool {
		return name != "lost+found" && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, formatFile)
	}) {
		return errors.New("the folder holds other files; name a new or an empty one")
	}
	return s.SetFormat(context.Background(), store.Format{Version: store.FormatVersion})
}
