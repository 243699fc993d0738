package main

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

func TestNobodyGetsTwoTexts(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(1))
	c := enginetest.Serve(t, w.Engine)
	w.OK(setUp(w.Ctx, c))
	closed, broken := io.Pipe()
	if w.OK(closed.Close()); send(w.Ctx, c, broken) == nil {
		t.Error("the gateway's failure was lost")
	}
	var texts strings.Builder
	for range 2 {
		w.OK(setUp(w.Ctx, c))
		w.OK(send(w.Ctx, c, &texts))
	}
	sent := regexp.MustCompile(`014\d`).FindAllString(texts.String(), -1)
	enginetest.Is(w, slices.Sorted(slices.Values(sent)), "[0143 0144 0146]")
}
