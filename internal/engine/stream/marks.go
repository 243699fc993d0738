package stream

import (
	"context"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/store"
)

// A file's receipt is a mark: an offset, and the hash of everything before it. Files are known by their first record,
// not their name, and the marks of all that share one are a [stored.FileMarks] in a TagFileMarks frame. A mark at
// the end of a file is kept as passed when the file grows, so that an older, shorter copy is still recognised.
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
	marks, _, err := v.readMarks(ctx, s, store.Key{Group: s.Group(fileKeys), Name: file})
	if err == nil {
		// The caller will skip what the marks cover, so they must be stored for good.
		err = v.store.Write(ctx, s.home, &store.Write{})
	}
	return marks.API(), err
}

func (v *Service) readMarks(ctx context.Context, s *stream, key store.Key) (marks stored.FileMarks, value []byte, err error) {
	if value, err = store.ReadOne(ctx, v.store, s.home, key); err != nil {
		return marks, nil, err
	}
	marks, err = catalog.Decode[stored.FileMarks](key, value, store.TagFileMarks)
	return marks, value, err
}

// takeStep moves a file's mark as part of the commit, or refuses the step if it does not start from a stored mark.
func (c *commit) takeStep(step *api.FileStep) error {
	key := store.Key{Group: c.s.Group(fileKeys), Name: step.File}
	marks, value, err := c.readMarks(c.ctx, c.s, key)
	if err != nil {
		return err
	}
	from := slices.IndexFunc(marks.Marks, func(m stored.FileMark) bool {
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
	marks.Marks = slices.DeleteFunc(marks.Marks, func(m stored.FileMark) bool {
		if m.Passed {
			passed++
		}
		return m.Passed && passed > maxPassedMarks
	})
	slices.Reverse(marks.Marks)
	marks.Version, marks.Marks = marks.Version+1, append(marks.Marks, stored.FileMark(step.To))
	c.counts.Expect(key, value)
	c.counts.Add(store.Put, key, catalog.Encode(store.TagFileMarks, marks))
	return nil
}
