package engine_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

// The engine takes columns as they are, and the client sends them as JSON.
func TestColumnsCountAsTheirJSONDoes(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(2))
	random := rand.New(rand.NewPCG(1, 1))
	texts := []string{"", "a", "A", " a ", "b\t", `"q\`, "\xff", "null", `\N`, "7", "x\ny", string(make([]byte, 1025))}
	columns := &api.Columns{Fields: []string{"user", "Device", "page"}, Values: make([][][]byte, 3), TimeField: "time"}
	for range 500 {
		for f := range columns.Values {
			columns.Values[f] = append(columns.Values[f], []byte(texts[random.IntN(len(texts))]))
		}
		columns.Times = append(columns.Times, w.Now().Unix()+int64(random.IntN(5)-2)*86400)
	}
	settings := api.StreamSettings{ID: []string{"user", "user,device"}, By: []string{"page"}, Mode: api.ModeExact, Normalize: map[string][]string{"user": {"lower"}}}
	var answers [2][]any
	for i, door := range []ops.Operations{w.Engine, w.Operations} {
		name := fmt.Sprint("s", i)
		enginetest.Must(door.PutStream(w.Ctx, name, settings))
		batch := api.Batch{Columns: columns, IdempotencyKey: "k"}
		reply := enginetest.Must(door.SendBatch(w.Ctx, name, batch))
		if reply.Accepted < 200 || reply.Rejected < 100 {
			t.Errorf("the events do not try both ways: %d, %d", reply.Accepted, reply.Rejected)
		}
		answers[i] = append(answers[i], reply, enginetest.Must(door.SendBatch(w.Ctx, name, batch)))
		for _, id := range settings.ID {
			answers[i] = append(answers[i], enginetest.Must(door.Count(w.Ctx, name, api.CountQuery{Selection: api.Selection{ID: id}, By: "page", Per: "day"})))
		}
		batch.Columns = &api.Columns{Fields: columns.Fields, Values: columns.Values}
		w.Refuses(422, "another request", enginetest.Err(door.SendBatch(w.Ctx, name, batch)))
		batch.Columns.Times = []int64{1}
		w.Refuses(422, "one length", enginetest.Err(door.SendBatch(w.Ctx, name, batch)))
	}
	if !reflect.DeepEqual(answers[0], answers[1]) {
		t.Errorf("the engine gives %.2000s\nthe client gives %.2000s", fmt.Sprint(answers[0]), fmt.Sprint(answers[1]))
	}
}

func TestAKeyHoldsThroughEitherDoor(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(1))
	enginetest.Must(w.PutSeenFilter(w.Ctx, "f", api.SeenSettings{}))
	for _, door := range []ops.Operations{w.Operations, w.Engine} {
		enginetest.Is(w, enginetest.Must(door.Unseen(w.Ctx, "f", "k", api.UnseenQuery{Subject: "u", Items: []string{"<a>", "b"}})), "[<a> b]")
		enginetest.Is(w, enginetest.Must(door.Mark(w.Ctx, "f", "m", "u", "b", "c")), "1")
	}
}

func TestErrorsKeepTheirKindAndSetting(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(1))
	for _, door := range []ops.Operations{w.Operations, w.Engine} {
		if _, err := door.Deck(w.Ctx, "d"); !errors.Is(err, api.ErrNotFound) || api.SettingOf(err) != "deck" {
			t.Errorf("%T: %#v", door, err)
		}
		if _, err := door.PutChannel(w.Ctx, "c", api.ChannelSettings{OncePer: "soon"}); !errors.Is(err, api.ErrInvalid) || api.SettingOf(err) != "once_per" {
			t.Errorf("%T: %#v", door, err)
		}
	}
}
