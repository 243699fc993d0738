package stream

import (
	"context"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// The marks of the files that share a first record are JSON in a TagFileMarks frame.
const (
	maxMarkBytes   = 64
	maxPassedMarks = 64
	maxFileMarks   = 20_000
)

func checkStep(step *api.FileStep) error {
	if step != nil && (step.File == "" || max(len(step.File), len(step.To.Hash)) > maxMarkBytes || step.To.Offset < 1 || step.To.Passed) {
		return api.InvalidSetting(api.FileStepHeader, "want a file and a hash of up to %d bytes, and an offset from 1", maxMarkBytes)
	}
	return nil
}

// FileMarks returns how far the files with this hash of their first record have been counted.
func (v *Service) FileMarks(ctx context.Context, name, file string) (api.FileMarks, error) {
	s, err := v.load(ctx, name)
	if err != nil {
		return api.FileMarks{}, err
	}
	marks, _, err := v.readMarks(ctx, s, store.Key{Group: s.group(fileKind), Name: file})
	if err == nil {
		// The caller will skip what the marks cover, so they must be stored for good.
		err = v.store.Write(ctx, s.home, &store.Write{})
	}
	return marks, err
}

func (v *Service) readMarks(ctx context.Context, s *stream, key store.Key) (marks api.FileMarks, stored []byte, err error) {
	values, err := store.ReadAll(ctx, v.store, s.home, key)
	if err != nil {
		return marks, nil, err
	}
	if marks, err = catalog.Decode[api.FileMarks](key, values[0], store.TagFileMarks); marks.Marks == nil {
		marks.Marks = []api.FileMark{}
	}
	return marks, values[0], err
}

func (c *commit) takeStep(step *api.FileStep) error {
	key := store.Key{Group: c.s.group(fileKind), Name: step.File}
	marks, stored, err := c.readMarks(c.ctx, c.s, key)
	if err != nil {
		return err
	}
	from := slices.IndexFunc(marks.Marks, func(m api.FileMark) bool {
		return step.From != nil && !m.Passed && m.Offset == step.From.Offset && m.Hash == step.From.Hash
	})
	switch {
	case step.From != nil && from < 0, step.From == nil && step.Version != marks.Version:
		return api.Errorf(api.ErrConflict, "another ingest has moved on in this file; read its marks again")
	case from < 0 && len(marks.Marks) >= maxFileMarks:
		return api.Invalid("%d different files that start with this same record have been counted, which is the limit", maxFileMarks)
	case from >= 0 && marks.Marks[from].Ended:
		marks.Marks[from].Passed = true
	case from >= 0:
		marks.Marks = slices.Delete(marks.Marks, from, from+1)
	}
	passed := 0
	slices.Reverse(marks.Marks)
	marks.Marks = slices.DeleteFunc(marks.Marks, func(m api.FileMark) bool {
		if m.Passed {
			passed++
		}
		return m.Passed && passed > maxPassedMarks
	})
	slices.Reverse(marks.Marks)
	marks.Version, marks.Marks = marks.Version+1, append(marks.Marks, step.To)
	c.counts.Expect(key, stored)
	c.counts.Add(store.Put, key, catalog.Encode(store.TagFileMarks, marks))
	return nil
}
