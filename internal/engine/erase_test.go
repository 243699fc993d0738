package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// fillWithAnn puts ann, bob and eve in every kind of resource. Eve has opted out, and ann has bought.
func fillWithAnn(w *enginetest.World) {
	lower := api.Upload{Normalize: []string{"lower"}, NoHeader: true}
	enginetest.Must(w.PutStream(w.Ctx, "site", api.StreamSettings{ID: []string{"user", "device"}, By: []string{"page"}, Mode: api.ModeExact, Link: &api.Link{Anonymous: "device", Known: "user"}}))
	enginetest.Must(w.Send(w.Ctx, "site", "", api.Event{"user": "ann@x", "device": "d1", "page": "/"}, api.Event{"user": "bob@x", "page": "/"}))
	enginetest.Must(w.PutSeenFilter(w.Ctx, "swipes", api.SeenSettings{}))
	enginetest.Must(w.PutDeck(w.Ctx, "near", api.DeckSettings{Seen: "swipes"}))
	enginetest.Must(w.SendProfiles(w.Ctx, "near", "", api.Profile{ID: "ann@x"}, api.Profile{ID: "bob@x"}))
	for _, id := range []string{"ann@x", "bob@x"} {
		enginetest.Must(w.Next(w.Ctx, "near", id[:1], api.NextQuery{Subject: id}))
	}
	enginetest.Must(w.Unseen(w.Ctx, "swipes", "k", api.UnseenQuery{Subject: "u", Items: []string{"ann@x", "bob@x"}}))
	for name, ids := range map[string][]string{"all": {"ann@x", "bob@x", "eve@x"}, "optouts": {"eve@x"}, "a-buyers": {"ann@x"}} {
		enginetest.Must(w.PutList(w.Ctx, name, enginetest.Lines(ids...), lower))
	}
	enginetest.Must(w.PutChannel(w.Ctx, "sms", api.ChannelSettings{Caps: []api.Cap{{Count: 9, Per: "day"}}, Blocklists: []string{"optouts"}}))
	enginetest.Must(w.PutCampaign(w.Ctx, "spring", api.CampaignSettings{Channel: "sms", Audience: api.Set{List: "all"}}))
	enginetest.Must(w.PutCampaign(w.Ctx, "winback", api.CampaignSettings{Channel: "sms", Audience: api.Set{All: []api.Set{{List: "all"}}, None: []api.Set{{List: "a-buyers"}}}}))
	enginetest.Must(w.Claim(w.Ctx, "spring", "k", api.ClaimQuery{}))
	enginetest.Must(w.Allow(w.Ctx, "sms", "", api.AllowQuery{IDs: []string{"ann@x"}}))
	enginetest.Must(w.AddSends(w.Ctx, "sms", "", "", enginetest.Lines("id,time", "ann@x,2026-07-01", "ann@x,2026-07-02T10:00:00Z"), api.Upload{ID: "id"}))
}

func holdsText(w *enginetest.World, text string) (holds bool) {
	for shard := range w.Engine.Store.Info().Shards {
		w.OK(w.Engine.Store.Scan(w.Ctx, shard, func(key store.Key, value []byte) error {
			holds = holds || bytes.Contains(append([]byte(key.Name), value...), []byte(text))
			return nil
		}))
	}
	return holds
}

func wantAnnGone(w *enginetest.World) {
	w.Helper()
	enginetest.Is(w, holdsText(w, "ann@x"), "false")
	enginetest.Is(w, enginetest.Must(w.ListMembers(w.Ctx, "all", api.Page{})).IDs, "[bob@x]")
	enginetest.Is(w, enginetest.Must(w.List(w.Ctx, "all")).Size, "1")
	enginetest.Is(w, enginetest.Must(w.ListMembers(w.Ctx, "optouts", api.Page{})).IDs, "[eve@x]")
	enginetest.Is(w, enginetest.Must(w.Claim(w.Ctx, "spring", "k", api.ClaimQuery{})).IDs, "[bob@x]")
	enginetest.Is(w, enginetest.Must(w.ChannelWhy(w.Ctx, "sms", "ann@x")).Sends, "[]")
	enginetest.Is(w, enginetest.Must(w.CountSeen(w.Ctx, "swipes", "u")), "1")
	for _, id := range []string{"user", "person"} {
		enginetest.Is(w, enginetest.Must(w.Count(w.Ctx, "site", api.CountQuery{Selection: api.Selection{ID: id, Where: []string{"page=/"}}})).Total.Uniques, "1")
	}
}

func TestErase(t *testing.T) {
	enginetest.OnEach(t, func(w *enginetest.World) {
		fillWithAnn(w)
		for _, dryRun := range []bool{true, false} {
			enginetest.Is(w, holdsText(w, "ann@x"), "true")
			reply := enginetest.Must(w.Another().Erase(w.Ctx, api.EraseQuery{IDs: []string{"ann@x", "EVE@x"}, DryRun: dryRun}))
			enginetest.Is(w, reply.Erased, "[{stream site 1} {links site 2} {list a-buyers 1} {list all 2} {deck near 1} {seen swipes 1} {campaign spring 1} {channel sms 1}]")
			enginetest.Is(w, reply.Kept[1].Name, "optouts")
		}
		wantAnnGone(w)
		// She comes back through a server that had her cached and through a new one, and is one id with its text.
		for _, server := range []*enginetest.World{w, w.Another()} {
			enginetest.Must(server.AddToList(w.Ctx, "all", "", enginetest.Lines("ann@x"), api.Upload{NoHeader: true}))
			enginetest.Is(w, enginetest.Must(w.ListMembers(w.Ctx, "all", api.Page{})).IDs, "[ann@x bob@x]")
		}
	})
}

// dying fails every write after some.
type dying struct {
	store.Store
	left int
}

func (s *dying) Write(ctx context.Context, shard int, w *store.Write) error {
	s.left--
	if s.left < 0 {
		return fmt.Errorf("the process has died: %w", api.ErrUnavailable)
	}
	return s.Store.Write(ctx, shard, w)
}

func TestEraseFinishesAfterACrashAtAnyWrite(t *testing.T) {
	for writes := 1; ; writes++ {
		s := storetest.NewMemory(2)
		w := enginetest.New(t, s)
		w.Operations = w.Engine
		fillWithAnn(w)
		if _, err := enginetest.New(t, &dying{s, writes}).Erase(w.Ctx, api.EraseQuery{IDs: []string{"ann@x", "eve@x"}}); err == nil {
			return
		}
		enginetest.Is(w, enginetest.Must(w.Claim(w.Ctx, "winback", "k", api.ClaimQuery{})).IDs, "[bob@x]")
		w.OK(w.Engine.Tidy(w.Ctx))
		wantAnnGone(w)
	}
}

func TestAnErasedIDsHashGoesToo(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(2))
	putList(w, "all", "bob@x")
	before := keysOf(w, "o")
	enginetest.Must(w.AddToList(w.Ctx, "all", "", enginetest.Lines("ann@x"), api.Upload{NoHeader: true}))
	enginetest.Must(w.Erase(w.Ctx, api.EraseQuery{IDs: []string{"ann@x"}}))
	enginetest.Is(w, len(keysOf(w, "o")), "2")
	collect(w)
	enginetest.Is(w, keysOf(w, "o"), fmt.Sprint(before))
}

func keysOf(w *enginetest.World, group string) (names []string) {
	for shard := range w.Engine.Store.Info().Shards {
		w.OK(store.Walk(w.Ctx, w.Engine.Store, shard, store.Range{Group: group}, func(name, _ []byte) error {
			names = append(names, string(name))
			return nil
		}))
	}
	return names
}

// filesWith returns the files of a folder that have a text, in their bytes or in a table's compressed keys and values.
func filesWith(t *testing.T, dir, text string) (names []string) {
	for _, file := range enginetest.Must(os.ReadDir(dir)) {
		content, err := os.ReadFile(filepath.Join(dir, file.Name()))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if filepath.Ext(file.Name()) == ".sst" {
			table, err := sstable.NewMemReader(content, sstable.ReaderOptions{Mergers: sstable.Mergers{"uniques.concatenate": pebble.DefaultMerger}})
			if err != nil { // it is being written
				return append(names, file.Name())
			}
			iter := enginetest.Must(table.NewIter(sstable.NoTransforms, nil, nil, sstable.AssertNoBlobHandles))
			for kv := iter.First(); kv != nil; kv = iter.Next() {
				value, _, _ := kv.Value(nil)
				content = append(append(content, kv.K.UserKey...), value...)
			}
			testkit.Must(t, errors.Join(iter.Close(), table.Close()))
		}
		if bytes.Contains(content, []byte(text)) {
			names = append(names, file.Name())
		}
	}
	return names
}

func TestAnErasedIDLeavesTheFiles(t *testing.T) {
	for restarts := range 3 {
		dir := t.TempDir()
		s := enginetest.Must(pebblestore.Open(dir, pebblestore.Options{}))
		fillWithAnn(enginetest.New(t, s))
		for range restarts { // each leaves a table
			testkit.Must(t, s.Close())
			s = enginetest.Must(pebblestore.Open(dir, pebblestore.Options{}))
			enginetest.Must(enginetest.New(t, s).Send(t.Context(), "site", "", api.Event{"user": "ann@x"}))
		}
		w := enginetest.New(t, s)
		enginetest.Must(w.Erase(w.Ctx, api.EraseQuery{IDs: []string{"ann@x", "eve@x"}}))
		if len(filesWith(t, dir, "ann@x")) == 0 {
			t.Error("the search finds nothing even before the files are rewritten")
		}
		w.OK(w.Engine.Tidy(w.Ctx))
		testkit.Eventually(t, "no file has the id", func() bool { return len(filesWith(t, dir, "ann@x")) == 0 })
		enginetest.Must(w.Send(w.Ctx, "site", "", api.Event{"user": "bob@x", "page": "/"}))
		testkit.Must(t, s.Close())

		s = enginetest.Must(pebblestore.Open(dir, pebblestore.Options{}))
		wantAnnGone(enginetest.New(t, s))
		testkit.Must(t, s.Close())
	}
}
