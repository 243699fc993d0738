//go:build !race

package dashboard_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/uniques-dev/uniques/internal/testkit"
)

// tab is one in real Chromium, which can reach only loopback.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu      sync.Mutex
	console []string
}

func newTab(t *testing.T) *tab {
	const patience = 2 * time.Minute
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testkit.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(patience), chromedp.WindowSize(1280, 900), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b, messages := &tab{t: t, ctx: ctx}, chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type != chromedp.ConsoleDebug { // Chromium's own hints
				b.mu.Lock()
				b.console = append(b.console, message.String())
				b.mu.Unlock()
			}
		}
	}()
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// follow does steps that lead to another page, and waits for that.
func (b *tab) follow(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) click(selector string) { b.t.Helper(); b.follow(chromedp.Click(chromedp.CSS(selector))) }

func evaluate[T any](b *tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	if err != nil {
		b.t.Fatal(script, err)
	}
	return value
}

// texts returns the text of each element, with | between its cells.
func (b *tab) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => [...e.cells ?? [e]].map(c => c.textContent.trim()).join("|"))`, selector))
}

func (b *tab) expect(selector string, want ...string) {
	b.t.Helper()
	if got := b.texts(selector); !slices.Equal(got, want) || len(want) == 0 {
		b.t.Errorf("%s at %s:\n got %q\nwant %q", selector, b.query(), got, want)
	}
}

func (b *tab) query() string { return evaluate[string](b, "location.search") }

func (b *tab) waitUntil(script string) {
	b.t.Helper()
	for !evaluate[bool](b, script) { // which fails once the tab's time is up
		time.Sleep(50 * time.Millisecond)
	}
}

// expectQuietConsole lets through only messages that have one of the excuses.
func (b *tab) expectQuietConsole(excuses ...string) {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, message := range b.console {
		if !slices.ContainsFunc(excuses, func(excuse string) bool { return strings.Contains(message, excuse) }) {
			b.t.Errorf("the console has %s", message)
		}
	}
}
