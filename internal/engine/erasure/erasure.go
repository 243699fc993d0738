// Package erasure is what the features share as they erase ids: the stored plan, and the job that carries it out.
// Each feature has an Erase method that takes the job, and the engine calls them in turn.
//
// The plan is stored first and deleted last. Every step can be repeated, so whoever finds a plan can finish it.
// While it is there, no campaign claims its ids, which may have left a set that spares them before they leave the audience.
package erasure

import (
	"context"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/store"
)

// PlanKey has the one [Plan] that is under way, as JSON in a TagSettings frame.
var PlanKey = store.Key{Group: catalog.SettingsOwner + string(catalog.Shared) + "x"}

// ScrubKey is there while the store's files may still hold erased ids. Each erasure gives it a new random value.
var ScrubKey = store.Key{Group: PlanKey.Group, Name: "scrub"}

// Plan is the ids of one erasure.
type Plan struct {
	IDs [][]byte `json:"ids"` // as they were given
	// Spellings has the ids under every resource's rules, and the persons that they are linked to.
	Spellings [][]byte     `json:"spellings"`
	Ordinals  idset.Sorted `json:"ordinals"` // of the spellings
}

// Spell returns ids as they are, and under some rules. An id that the rules refuse cannot have been stored under them.
func Spell(ids [][]byte, names []string) ([][]byte, error) {
	rules, err := idrule.Parse(names)
	spelled := slices.Clone(ids)
	for _, id := range ids {
		if id, refused := rules.Apply(id, new([]byte)); refused == nil && len(id) > 0 && len(names) > 0 {
			spelled = append(spelled, id)
		}
	}
	return spelled, err
}

// Job is one run through a plan. It serves one goroutine.
type Job struct {
	*catalog.Catalog
	Plan
	Dictionary *idset.Dictionary
	DryRun     bool
	Stored     []byte // the plan's value
	Reply      api.EraseReply
	// Held has the ordinals that some resource keeps: a blocklist, or one under whose rules they are someone else's.
	Held map[uint64]bool
}

// Part is a job's work on one resource.
type Part struct {
	*Job
	Own   idset.Sorted // the ordinals to erase
	Found map[uint64]bool
}

// NewPart starts on a resource that has the ids in these spellings.
func (j *Job) NewPart(ctx context.Context, spellings [][]byte) (*Part, error) {
	ordinals, err := j.Dictionary.FindAll(ctx, spellings)
	return &Part{Job: j, Own: idset.Sort(ordinals), Found: map[uint64]bool{}}, err
}

// Takes is told of an ordinal that the resource has, and reports whether it must go.
func (p *Part) Takes(ordinal uint64) bool {
	switch {
	case !p.Ordinals.Has(ordinal):
	case p.Own.Has(ordinal):
		p.Found[ordinal] = true
		return true
	default:
		p.Held[ordinal] = true
	}
	return false
}

// InChunk returns the plan's ordinals that lie in a chunk.
func (j *Job) InChunk(chunk uint64) idset.Sorted {
	from, _ := slices.BinarySearch(j.Ordinals, chunk<<idset.ChunkBits)
	to, _ := slices.BinarySearch(j.Ordinals, (chunk+1)<<idset.ChunkBits)
	return j.Ordinals[from:to]
}

// Leaving returns the ordinals that must go from a stored chunk, and what is then left of it, which is nil if it is empty.
func (p *Part) Leaving(key store.Key, chunk uint64, value []byte) (leaving idset.Sorted, rest []byte, err error) {
	members := idset.NewChunk()
	defer members.Release()
	err = members.AddStored(key, value)
	for _, ordinal := range p.InChunk(chunk) {
		if members.Has(idset.Offset(ordinal)) && p.Takes(ordinal) {
			leaving = append(leaving, ordinal)
		}
	}
	if err != nil || len(leaving) == 0 {
		return nil, value, err
	}
	var saved store.Write
	members.RemoveAll(leaving)
	members.Save(&saved, key)
	return leaving, saved.Changes[0].Value, nil
}

// Erased notes how many ids a resource has lost.
func (j *Job) Erased(kind, name string, ids int) {
	if ids > 0 {
		j.Reply.Erased = append(j.Reply.Erased, api.Erased{Kind: kind, Name: name, IDs: ids})
	}
}

// Kept notes something that stays.
func (j *Job) Kept(kind, name, why string) {
	j.Reply.Kept = append(j.Reply.Kept, api.Kept{Kind: kind, Name: name, Why: why})
}

// Apply builds and makes a write, unless it is a dry run. It is stored for good once a later write to its shard is.
func (j *Job) Apply(ctx context.Context, shard int, build func(w *store.Write) error) error {
	return store.Retry(ctx, func() error {
		w := store.Write{Lazy: !j.Info.Resends, Frees: true}
		if err := build(&w); err != nil || j.DryRun || len(w.Changes) == 0 {
			return err
		}
		if shard == j.Shard { // another server may have finished the plan, and the id may have come back since
			w.Expect(PlanKey, j.Stored)
		}
		return j.Store.Write(ctx, shard, &w)
	})
}

// Edit returns what is left of a value, or nil for nothing. It may add to the write that stores that.
type Edit func(w *store.Write, key store.Key, value []byte) ([]byte, error)

// Rewrite edits the wanted keys of a group. Frames that are appended to a value meanwhile stay.
func (j *Job) Rewrite(ctx context.Context, shard int, group string, wanted func(name string) bool, edit Edit) error {
	return store.EachPage(ctx, j.Store, shard, store.Range{Group: group, Limit: 2000, NamesOnly: true}, func(page []store.Entry) error {
		for _, entry := range page {
			if !wanted(entry.Key.Name) {
				continue
			}
			if err := j.Apply(ctx, shard, func(w *store.Write) error { return j.rewrite(ctx, shard, w, entry.Key, edit) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (j *Job) rewrite(ctx context.Context, shard int, w *store.Write, key store.Key, edit Edit) error {
	value, err := store.ReadOne(ctx, j.Store, shard, key)
	if err != nil || value == nil {
		return err
	}
	rest, err := edit(w, key, value)
	switch {
	case err != nil || slices.Equal(rest, value):
		w.Changes = nil
	case len(rest) == 0:
		w.Expect(key, value)
		w.Add(store.Delete, key, nil)
	default:
		w.Guards = append(w.Guards, store.Guard{Key: key, Test: store.StartsWith, Value: value})
		w.Changes = append(w.Changes, store.Change{Key: key, Action: store.ReplaceStart, Value: rest, Size: len(value)})
	}
	return err
}

// All is the wanted of a [Job.Rewrite] that reads every key.
func All(string) bool { return true }
