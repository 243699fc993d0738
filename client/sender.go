package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

// ErrClosed is returned for an event that is added after Close.
var ErrClosed = errors.New("the sender is closed")

// SenderOptions tunes a [Sender]. What is left zero takes its default.
type SenderOptions struct {
	BatchEvents  int           // the most in one request; default 1,000
	BufferEvents int           // the most that wait for a batch; default 10,000
	FlushEvery   time.Duration // the longest that an event waits for others; default 1 s
	RetryFor     time.Duration // how long a batch is tried before it is given up; default 5 min
	// OnError is told, from the sender's goroutine, of each batch that was given up or had rejected events.
	OnError func(error)
}

// Sender posts events in batches, in the background and in order. Each batch is
// retried under one idempotency key, so it counts once. It is safe for concurrent
// use. An event with no time gets the time at which the server takes it.
type Sender struct {
	client  *Client
	stream  string
	options SenderOptions

	adding  sync.RWMutex // held for writing to close the queue
	queue   chan []byte
	closing chan struct{}
	close   sync.Once
	abandon context.CancelFunc
	done    chan struct{}

	lost  int64 // events; these two belong to the goroutine until done is closed
	first error
}

// NewSender starts a sender for a stream. It must be closed.
func (c *Client) NewSender(stream string, options SenderOptions) *Sender {
	options.BatchEvents, options.BufferEvents = cmp.Or(max(options.BatchEvents, 0), 1000), cmp.Or(max(options.BufferEvents, 0), 10_000)
	options.FlushEvery, options.RetryFor = cmp.Or(options.FlushEvery, time.Second), cmp.Or(options.RetryFor, 5*time.Minute)
	ctx, abandon := context.WithCancel(context.Background())
	s := &Sender{
		client: c, stream: stream, options: options, abandon: abandon,
		queue: make(chan []byte, options.BufferEvents), closing: make(chan struct{}), done: make(chan struct{}),
	}
	go s.run(ctx)
	return s
}

// Add queues an event. While the buffer is full it waits, until ctx ends.
func (s *Sender) Add(ctx context.Context, event Event) error {
	line := jsontext.AppendEvents(nil, event)
	s.adding.RLock()
	defer s.adding.RUnlock()
	select {
	case <-s.closing:
		return ErrClosed
	default:
	}
	select {
	case s.queue <- line:
		return nil
	case <-s.closing:
		return ErrClosed
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Close sends what is queued, or gives it up when ctx ends. Its error says how
// many events, over the sender's whole life, were rejected or given up.
func (s *Sender) Close(ctx context.Context) error {
	s.close.Do(func() {
		close(s.closing)
		s.adding.Lock()
		defer s.adding.Unlock()
		close(s.queue)
	})
	stop := context.AfterFunc(ctx, s.abandon)
	<-s.done
	stop()
	s.abandon()
	if s.first != nil {
		return fmt.Errorf("%d events were rejected or given up: %w", s.lost, s.first)
	}
	return nil
}

func (s *Sender) run(ctx context.Context) {
	const maxBatchBytes = 4 << 20
	defer close(s.done)
	for body := range s.queue {
		count, due := int64(1), time.After(s.options.FlushEvery)
		for filling := true; filling && count < int64(s.options.BatchEvents) && len(body) < maxBatchBytes; {
			var line []byte
			select {
			case line, filling = <-s.queue:
			case <-due:
				filling = false
			}
			if filling {
				body, count = append(body, line...), count+1
			}
		}
		s.send(ctx, body, count)
	}
}

func (s *Sender) send(ctx context.Context, body []byte, count int64) {
	ctx, cancel := context.WithTimeout(ctx, s.options.RetryFor)
	defer cancel()
	reply, err := s.client.SendWithRetries(ctx, s.stream, Batch{JSON: body})
	if err == nil && len(reply.Errors) > 0 {
		err = fmt.Errorf("%d of a batch's events were rejected: %s", reply.Rejected, reply.Errors[0].Reason)
	}
	if err == nil {
		return
	}
	s.lost += count - reply.Accepted
	s.first = cmp.Or(s.first, err)
	if s.options.OnError != nil {
		s.options.OnError(err)
	}
}
