package engine

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/erasure"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/store"
)

const maxErasedIDs = 10_000

func (e *Engine) Erase(ctx context.Context, q api.EraseQuery) (api.EraseReply, error) {
	if len(q.IDs) == 0 || len(q.IDs) > maxErasedIDs {
		return api.EraseReply{}, api.InvalidSetting("ids", "give 1 to %d ids, not %d", maxErasedIDs, len(q.IDs))
	}
	ids := bytesOf(q.IDs)
	for i, id := range ids {
		if _, err := catalog.CheckID("ids", id); err != nil {
			return api.EraseReply{}, err
		}
		ids[i] = idrule.Trim(id)
	}
	e.erasing.Lock()
	defer e.erasing.Unlock()
	plan, err := e.planErasure(ctx, ids)
	if err != nil {
		return api.EraseReply{}, err
	}
	if q.DryRun {
		return e.runErasure(ctx, plan, nil)
	}
	stored := catalog.Encode(store.TagSettings, plan)
	err = e.catalog.Update(ctx, e.catalog.Shard, func(w *store.Write) error {
		w.Frees = true
		w.Expect(erasure.PlanKey, nil)
		w.Add(store.Put, erasure.PlanKey, stored)
		return e.finishErasure(ctx)
	})
	if err != nil {
		return api.EraseReply{}, err
	}
	return e.runErasure(ctx, plan, stored)
}

func (e *Engine) planErasure(ctx context.Context, ids [][]byte) (erasure.Plan, error) {
	ofStreams, streamsErr := e.streams.Spellings(ctx, ids)
	ofLists, listsErr := e.lists.Spellings(ctx, ids)
	ofChannels, channelsErr := e.campaigns.Spellings(ctx, ids)
	spellings := slices.Concat(ids, ofStreams, ofLists, ofChannels)
	slices.SortFunc(spellings, bytes.Compare)
	spellings = slices.CompactFunc(spellings, bytes.Equal)
	ordinals, err := e.dictionary.FindAll(ctx, spellings)
	ordinals = slices.DeleteFunc(ordinals, func(ordinal uint64) bool { return ordinal == idset.Unknown })
	return erasure.Plan{IDs: ids, Spellings: spellings, Ordinals: idset.Sort(ordinals)}, errors.Join(streamsErr, listsErr, channelsErr, err)
}

func (e *Engine) finishErasure(ctx context.Context) error {
	stored, err := store.ReadOne(ctx, e.Store, e.catalog.Shard, erasure.PlanKey)
	if err != nil || stored == nil {
		return err
	}
	plan, err := catalog.Decode[erasure.Plan](erasure.PlanKey, stored, store.TagSettings)
	if err == nil {
		_, err = e.runErasure(ctx, plan, stored)
	}
	return err
}

// runErasure makes a dry run of a plan that is not stored.
func (e *Engine) runErasure(ctx context.Context, plan erasure.Plan, stored []byte) (api.EraseReply, error) {
	job := &erasure.Job{Catalog: e.catalog, Plan: plan, Dictionary: e.dictionary, DryRun: stored == nil, Stored: stored, Held: map[uint64]bool{}}
	job.Reply.Erased = []api.Erased{}
	fromLists := func(ctx context.Context, job *erasure.Job) error {
		blocklists, err := e.campaigns.Blocklists(ctx)
		if err != nil {
			return err
		}
		return e.lists.Erase(ctx, job, blocklists)
	}
	// Profiles go before the marks that keep them from being dealt again, and audiences before claims.
	for _, step := range []func(context.Context, *erasure.Job) error{e.streams.Erase, fromLists, e.decks.Erase, e.seen.Erase, e.campaigns.Erase, e.endErasure} {
		if err := step(ctx, job); err != nil {
			return api.EraseReply{}, err
		}
	}
	job.Kept("keys", "", "what Redis clients have stored; delete it with their commands")
	if _, hasFiles := e.Store.(store.Scrubber); hasFiles {
		job.Kept("files", "", "old bytes in the store's files, until they are rewritten; that starts within an hour")
	} else {
		job.Kept("files", "", "old bytes in Redis's own files, until it next saves its snapshot and rewrites its append-only file")
	}
	job.Kept("backups", "", "older backups; erase again after restoring one")
	return job.Reply, nil
}

func (e *Engine) endErasure(ctx context.Context, job *erasure.Job) error {
	if job.DryRun {
		return nil
	}
	err := job.EraseFromReceipts(ctx)
	for shard := 0; shard < e.catalog.Info.Shards && err == nil; shard++ {
		err = e.Store.Write(ctx, shard, &store.Write{}) // stores the earlier writes for good
	}
	if err == nil {
		err = e.dictionary.Forget(ctx, job.Spellings, job.Held)
	}
	if err != nil {
		return err
	}
	w := store.Write{Frees: true}
	w.Expect(erasure.PlanKey, job.Stored)
	w.Add(store.Delete, erasure.PlanKey, nil)
	if _, hasFiles := e.Store.(store.Scrubber); hasFiles {
		w.Add(store.Put, erasure.ScrubKey, catalog.Encode(store.TagSettings, []byte(catalog.RandomID())))
	}
	if err := e.Store.Write(ctx, e.catalog.Shard, &w); !store.IsGuardError(err) { // another server may have finished it too
		return err
	}
	return nil
}
