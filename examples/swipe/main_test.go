package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

func TestTwoRuns(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(1))
	c := enginetest.Serve(t, w.Engine)
	for _, run := range [][2]string{{"y\nu\nn\nq\n", "[p2 p1 p2 p1]"}, {"n\nn\n", "[p1 p3 nobody]"}} {
		var out strings.Builder
		w.OK(setUp(w.Ctx, c))
		w.OK(swipe(w.Ctx, c, strings.NewReader(run[0]), &out))
		enginetest.Is(w, regexp.MustCompile(`(?m)^\w+`).FindAllString(out.String(), -1), run[1])
	}
}
