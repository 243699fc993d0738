// Package inflight holds the memory of a server's requests to one budget, whichever listener they came through.
//
// A listener opens an [Account] for each request, which travels in the request's context. Code that is about to
// take much memory charges its estimate to that context, and passes the refusal on if there is no room. A context
// with no account, such as a command's, is never refused.
package inflight

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/memory"
)

// ServerBytes is the budget of a server.
const ServerBytes = 512 << 20

// Budget is safe for concurrent use. A quarter of it is kept for [Await]: a request that waited
// for what other waiting requests hold might never go on.
type Budget struct {
	requests     *memory.Budget
	reserve      *semaphore.Weighted
	reserveBytes int64
}

// NewBudget returns a budget of so many bytes.
func NewBudget(bytes int64) *Budget {
	return &Budget{requests: memory.NewBudget(bytes - bytes/4), reserve: semaphore.NewWeighted(bytes / 4), reserveBytes: bytes / 4}
}

// Used returns what is charged to the open accounts.
func (b *Budget) Used() int64 { return b.requests.Used() }

// Account is what one request has been charged. It is safe for concurrent use.
type Account struct {
	budget *Budget
	parent *Account // of a [Part]

	mu      sync.Mutex
	charged int64
	peak    int64 // the part of charged that is for [Peak]
}

type accountKey struct{}

// Open returns a context with a new account, which the caller must close.
func (b *Budget) Open(ctx context.Context) (context.Context, *Account) {
	account := &Account{budget: b}
	return context.WithValue(ctx, accountKey{}, account), account
}

// Close gives back all that was charged. The account may then serve the next request.
func (a *Account) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.give(a.charged)
	a.peak = 0
}

func (a *Account) give(bytes int64) {
	a.charged -= bytes
	if a.parent == nil {
		a.budget.requests.Return(bytes)
		return
	}
	a.parent.mu.Lock()
	defer a.parent.mu.Unlock()
	a.parent.give(bytes)
}

// Part returns a context for one step of a request, such as one row of a reply. Its charges count until end is called.
func Part(ctx context.Context) (_ context.Context, end func()) {
	parent, ok := ctx.Value(accountKey{}).(*Account)
	if !ok {
		return ctx, func() {}
	}
	part := &Account{budget: parent.budget, parent: parent}
	return context.WithValue(ctx, accountKey{}, part), part.Close
}

// ErrBusy refuses a request that would fit if there were fewer others.
var ErrBusy = api.Errorf(api.ErrUnavailable, "too many requests are in flight; try again shortly")

func (a *Account) take(bytes int64) error {
	err := a.takeFromAbove(bytes)
	if err == nil {
		a.charged += bytes
	}
	return err
}

func (a *Account) takeFromAbove(bytes int64) error {
	if a.parent != nil {
		a.parent.mu.Lock()
		defer a.parent.mu.Unlock()
		return a.parent.take(bytes)
	}
	limit := a.budget.requests.Limit()
	if a.charged+bytes > limit {
		return api.Errorf(api.ErrTooLarge, "the request would take over %d MiB of memory; send or ask for less at a time", limit>>20)
	}
	if !a.budget.requests.Take(bytes) {
		return ErrBusy
	}
	return nil
}

// Charge counts memory that the request holds until it, or its [Part], ends. It fails with [ErrBusy], or with
// [api.ErrTooLarge] if the request could not fit even alone.
func Charge(ctx context.Context, bytes int) error {
	a, ok := ctx.Value(accountKey{}).(*Account)
	if !ok {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.take(int64(bytes))
}

// Peak counts memory that a request uses over and over, so only its largest call counts. It is for work that has a
// limit of its own, and is never refused as too large: what passes two thirds of the requests' share is charged as
// that much, so that no two such requests run at once.
func Peak(ctx context.Context, bytes int) error {
	a, ok := ctx.Value(accountKey{}).(*Account)
	if !ok {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	more := min(int64(bytes), a.budget.requests.Limit()*2/3) - a.peak
	if more <= 0 {
		return nil
	}
	if err := a.take(more); err != nil {
		return err
	}
	a.peak += more
	return nil
}

// Await waits for memory for work that has been accepted, and so is no longer to be refused.
// The work must not wait for another call of Await, and must call release when it ends.
func Await(ctx context.Context, bytes int) (release func(), err error) {
	a, ok := ctx.Value(accountKey{}).(*Account)
	if !ok {
		return func() {}, nil
	}
	weight := min(int64(bytes), a.budget.reserveBytes)
	if a.budget.reserve.Acquire(ctx, weight) != nil {
		return nil, ErrBusy
	}
	return func() { a.budget.reserve.Release(weight) }, nil
}
