package seen_test

import (
	"encoding/json"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

func TestIDsThatJSONWouldMergeAreRefused(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(1))
	enginetest.Must(w.PutSeenFilter(w.Ctx, "f", api.SeenSettings{}))
	enginetest.Must(w.PutDeck(w.Ctx, "d", api.DeckSettings{Seen: "f"}))
	for _, door := range []ops.Operations{w.Operations, w.Engine} {
		w.Refuses(422, "UTF-8", enginetest.Err(door.Mark(w.Ctx, "f", "", "u", "a\xff", "a\xfe")))
		w.Refuses(422, "UTF-8", enginetest.Err(door.CountSeen(w.Ctx, "f", "u\xff")))
		w.Refuses(422, "UTF-8", enginetest.Err(door.SendProfiles(w.Ctx, "d", "", api.Profile{ID: "\xff"})))
		w.OK(enginetest.Err(door.Mark(w.Ctx, "f", "", "u", "\ufffd", `\ufffd`, "😀")))
	}
	for text, ok := range map[string]bool{
		`"\ud83d"`: false, `"\ude00"`: false, `"\ud83dx\ude00"`: false, `"\ude00\ud83d"`: false, `"\ud83d\u0041"`: false,
		`"\ud83d\ude00"`: true, `"\\ud83d"`: true, `"\ufffd\n"`: true,
	} {
		if err := json.Unmarshal([]byte(text), new(jsontext.ID)); (err == nil) != ok {
			t.Errorf("%s: %v", text, err)
		}
	}
}
