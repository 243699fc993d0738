package list

import (
	"context"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/upload"
	"github.com/uniques-dev/uniques/internal/input/idrule"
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

// A change of up to so many ids, or within so many chunks, is made in place by one write.
const inPlaceIDs, inPlaceChunks = 1000, 16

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
	err = v.locks.With(ctx, name, func() (err error) {
		at := catalog.Target{Scope: old.Incarnation + string(operation)}
		reply, err = catalog.Change(ctx, v.Table.Catalog, at, result.Receipt, func(w *store.Write) (_ api.UploadReply, err error) {
			result.Reply.Size, err = c.apply(w)
			return result.Reply, err
		})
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
	stage, err := c.Table.NewStage(c.ctx, chunksKind)
	c.stages = append(c.stages, stage)
	return stage, err
}

func (c *change) closeStages() {
	for _, stage := range c.stages {
		stage.Close(c.ctx)
	}
}

func (c *change) take(ordinals []uint64, _ []int64) error {
	if c.held = append(c.held, ordinals...); len(c.held) < heldOrdinals {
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
		batch.Write.Add(store.Append, staged.Key(chunk), idset.AppendDelta(nil, ordinals))
		if err := batch.FlushIfFull(c.ctx); err != nil {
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
	if next.Rules, next.Changes = c.rules, next.Changes+1; c.operation != Add {
		next.Losses++
	}
	chunks, _ := idset.Sorted(c.held).Find(c.ctx, 0, inPlaceChunks+1) // it cannot fail in memory
	if c.operation != Replace && c.overflow == nil && (len(c.held) <= inPlaceIDs || len(chunks) <= inPlaceChunks) {
		err = c.changeInPlace(w, c.Set(old), &next)
	} else {
		err = c.switchGeneration(w, old, &next)
	}
	old.Set(w, next)
	return next.Size, err
}

func (c *change) changeInPlace(w *store.Write, list idset.Local, next *State) error {
	members := idset.NewChunk()
	defer members.Release()
	c.appended = nil
	for chunk, ordinals := range idset.Sorted(c.held).Chunks() {
		members.Clear()
		if err := list.Load(c.ctx, chunk, members); err != nil {
			return err
		}
		changed := slices.DeleteFunc(slices.Clone(ordinals), func(ordinal uint64) bool {
			return members.Has(idset.Offset(ordinal)) == (c.operation == Add)
		})
		switch {
		case len(changed) == 0:
		case c.operation == Add:
			w.Add(store.Append, list.Key(chunk), idset.AppendDelta(nil, changed))
			next.Size, c.appended = next.Size+int64(len(changed)), append(c.appended, w.Changes[len(w.Changes)-1])
		default:
			members.RemoveAll(changed)
			members.Save(w, list.Key(chunk))
			next.Size -= int64(len(changed))
		}
	}
	return nil
}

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
	if stage.Keep(w); !old.IsNew() {
		c.Table.Discard(w, string(old.State.Generation))
	}
	return nil
}
