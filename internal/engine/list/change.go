package list

import (
	"context"
	"errors"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/engine/upload"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/store"
)

// Operation is what a file does to a list.
type Operation string

// The operations. Only Replace makes a list.
const (
	Replace Operation = "replace"
	Add     Operation = "add"
	Remove  Operation = "remove"
)

// heldOrdinals of an upload are in memory, 32 MB. Any more are staged in the store.
var heldOrdinals = 4 << 20

// An add or a remove is made in place, by one write, if that changes no more chunks and bytes than this. A larger
// write would hold up the other writers of the shard, so such a change copies the list instead.
const inPlaceChunks, inPlaceBytes = 20_000, 16 << 20

// change is one upload on its way into a list.
type change struct {
	*Service
	ctx       context.Context
	name      string
	operation Operation
	rules     []string

	held     []uint64
	overflow *catalog.Stage // nil while all the ids are held
	stages   []*catalog.Stage
	appended []store.Change
}

// Change applies all of a file to a list, or none of it.
func (v *Service) Change(ctx context.Context, name string, operation Operation, file upload.File) (reply api.UploadReply, err error) {
	ctx, release, err := v.dictionary.Hold(ctx)
	defer release()
	if err != nil {
		return reply, err
	}
	c := &change{Service: v, ctx: ctx, name: name, operation: operation}
	defer c.closeStages()
	old, err := c.read()
	if err != nil {
		return reply, err
	}
	if c.rules, err = file.Rules(old.State.Rules); err == nil {
		err = c.checkRules(old)
	}
	if err != nil {
		return reply, err
	}
	result, err := file.Read(ctx, upload.Job{Dictionary: v.dictionary, Rules: c.rules, Now: v.Table.Now(), Take: c.take})
	if err == nil && c.overflow != nil {
		err = c.stageHeld()
	}
	if err != nil {
		return reply, err
	}
	c.held = idset.Sort(c.held)
	err = v.locks.With(ctx, name, func() error {
		at := catalog.Target{Scope: old.Incarnation + string(operation)}
		first, err := catalog.Change(ctx, v.Table.Catalog, at, result.Receipt, func(w *store.Write) (_ stored.UploadReply, err error) {
			result.Reply.Size, err = c.apply(w)
			return stored.UploadReply(result.Reply), err
		})
		reply = api.UploadReply(first)
		return err
	})
	v.compactor.Appended(v.Table.Shard, c.appended, idset.Fold)
	return reply, err
}

func (c *change) read() (*Record, error) {
	if c.operation == Replace {
		return c.Table.GetOrNew(c.ctx, c.name)
	}
	return c.Table.Get(c.ctx, c.name)
}

func (c *change) checkRules(old *Record) error {
	if !old.IsNew() && !slices.Equal(old.State.Rules, c.rules) {
		return api.Errorf(api.ErrConflict, "the list %q was made with %s, which cannot change; delete it and put it again", c.name, idrule.Spelling{Rules: old.State.Rules})
	}
	return nil
}

func (c *change) newStage() (*catalog.Stage, error) {
	stage, err := c.Table.NewStage(c.ctx, chunkKeys)
	c.stages = append(c.stages, stage)
	return stage, err
}

func (c *change) closeStages() {
	for _, stage := range c.stages {
		stage.Close(c.ctx)
	}
}

func (c *change) take(ordinals []uint64, _ []int64) error {
	room := cap(c.held)
	c.held = append(c.held, ordinals...)
	if err := inflight.Charge(c.ctx, 8*(cap(c.held)-room)); err != nil {
		return err
	}
	if len(c.held) < heldOrdinals {
		return nil
	}
	return c.stageHeld()
}

func (c *change) stageHeld() (err error) {
	if c.overflow == nil {
		if c.overflow, err = c.newStage(); err != nil {
			return err
		}
	}
	batch, staged := store.Batch{Store: c.Table.Store, Shard: c.Table.Shard}, c.local(c.overflow.Group)
	for chunk, ordinals := range idset.Sort(c.held).Chunks() {
		if err := batch.Add(c.ctx, store.Append, staged.Key(chunk), idset.AppendDelta(nil, ordinals)); err != nil {
			return err
		}
	}
	c.held = c.held[:0]
	return batch.Flush(c.ctx)
}

// apply fills the write that makes the change, and returns the list's new size.
func (c *change) apply(w *store.Write) (int64, error) {
	old, err := c.read()
	if err == nil {
		err = c.checkRules(old)
	}
	if err != nil {
		return 0, err
	}
	next := old.State
	next.Rules, next.Changes = c.rules, next.Changes+1
	if c.operation != Add {
		next.Losses++
	}
	c.appended = nil
	err = errTooLarge
	if c.operation != Replace && c.overflow == nil {
		err = c.changeInPlace(w, c.Set(old), &next)
	}
	if errors.Is(err, errTooLarge) {
		err = c.switchGeneration(w, old, &next)
	}
	old.Set(w, next)
	return next.Size, err
}

var errTooLarge = errors.New("the change is too large for one write")

// changeInPlace reads only the chunks that the ids are in. It appends the new ids, or rewrites the chunks that lose some.
func (c *change) changeInPlace(w *store.Write, list idset.Local, next *State) error {
	const chunksARead = 64 // at most 8 MB
	var keys []store.Key
	var ordinals []idset.Sorted
	for chunk, own := range idset.Sorted(c.held).Chunks() {
		keys, ordinals = append(keys, list.Key(chunk)), append(ordinals, own)
	}
	if len(keys) > inPlaceChunks {
		return errTooLarge
	}
	var changes store.Write
	size, bytes := next.Size, 0
	for page := range slices.Chunk(keys, chunksARead) {
		values, err := store.ReadAll(c.ctx, list.Store, list.Shard, page...)
		if err != nil {
			return err
		}
		before := len(changes.Changes)
		for i, key := range page {
			growth, err := c.changeChunk(&changes, key, values[i], ordinals[i])
			if err != nil {
				return err
			}
			size += growth
		}
		for _, change := range changes.Changes[before:] {
			bytes += len(change.Value)
		}
		if bytes > inPlaceBytes {
			return errTooLarge
		}
		ordinals = ordinals[len(page):]
	}
	w.Changes, next.Size = append(w.Changes, changes.Changes...), size
	if c.operation == Add {
		c.appended = changes.Changes
	}
	return nil
}

// changeChunk returns how many members the chunk gains, which is below 0 for a remove.
func (c *change) changeChunk(w *store.Write, key store.Key, value []byte, ordinals []uint64) (int64, error) {
	members := idset.NewChunk()
	defer members.Release()
	err := members.AddStored(key, value)
	changed := slices.DeleteFunc(slices.Clone(ordinals), func(ordinal uint64) bool {
		return members.Has(idset.Offset(ordinal)) == (c.operation == Add)
	})
	switch {
	case err != nil || len(changed) == 0:
		return 0, err
	case c.operation == Add:
		w.Add(store.Append, key, idset.AppendDelta(nil, changed))
		return int64(len(changed)), nil
	}
	members.RemoveAll(changed)
	members.Save(w, key)
	return -int64(len(changed)), nil
}

// switchGeneration writes the changed list to a new group, and makes w put that in place of the old one.
func (c *change) switchGeneration(w *store.Write, old *Record, next *State) error {
	result := idset.Set(idset.Sorted(c.held))
	if c.overflow != nil {
		result = c.local(c.overflow.Group)
	}
	switch c.operation {
	case Add:
		result = &idset.Expression{Any: []idset.Set{c.Set(old), result}}
	case Remove:
		result = &idset.Expression{All: []idset.Set{c.Set(old)}, None: []idset.Set{result}}
	}
	stage, err := c.newStage()
	if err != nil {
		return err
	}
	if next.Size, err = c.local(stage.Group).Fill(c.ctx, result); err != nil {
		return err
	}
	next.Generation = []byte(stage.Group)
	stage.Keep(w)
	if !old.IsNew() {
		c.Table.Discard(w, string(old.State.Generation))
	}
	return nil
}
