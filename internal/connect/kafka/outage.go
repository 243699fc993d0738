package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/uniques-dev/uniques/internal/connect/retry"
)

// persist calls the store until it gives a final answer.
func (c *Consumer) persist(ctx context.Context, try func() error) error {
	for trouble := (outage{Consumer: c}); ; {
		err := try()
		if err == nil {
			trouble.end()
			return nil
		}
		if err := trouble.wait(ctx, err); err != nil {
			return err
		}
	}
}

// outage is a run of failures.
type outage struct {
	*Consumer
	since, logged time.Time
	backoff       retry.Backoff
}

// gaveUp is a failure that has outlasted RetryFor.
type gaveUp struct{ error }

func (g gaveUp) Unwrap() error { return g.error }

// note logs a failure now and then. It returns it if trying again is of no use.
func (o *outage) note(ctx context.Context, err error) error {
	o.since = cmp.Or(o.since, time.Now())
	switch {
	case ctx.Err() != nil, isFinal(err):
		return err
	case o.RetryFor > 0 && time.Since(o.since) > o.RetryFor:
		return gaveUp{err}
	case time.Since(o.logged) > 30*time.Second:
		o.logged = time.Now()
		o.Log.Warn("trying again", "error", err.Error())
	}
	return nil
}

// wait is note, and then a pause that grows.
func (o *outage) wait(ctx context.Context, err error) error {
	if err := o.note(ctx, err); err != nil {
		return err
	}
	if !o.backoff.Wait(ctx, err) {
		return err
	}
	return nil
}

func (o *outage) end() {
	if !o.since.IsZero() {
		o.Log.Info("working again", "after", time.Since(o.since).Round(time.Millisecond).String())
	}
	*o = outage{Consumer: o.Consumer}
}

var finalErrors = []error{
	kerr.SaslAuthenticationFailed, kerr.UnsupportedSaslMechanism, kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed,
	kerr.InvalidGroupID, kerr.InconsistentGroupProtocol, kerr.InvalidSessionTimeout,
	kerr.InvalidRecord, // of a dead letter, as when its topic is compacted and it has no key
}

func isFinal(err error) bool {
	_, hasGivenUp := errors.AsType[gaveUp](err)
	return hasGivenUp || retry.IsFinal(err) || slices.ContainsFunc(finalErrors, func(final error) bool { return errors.Is(err, final) })
}
