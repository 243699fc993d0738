package ingest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

func (p *pass) send(ctx context.Context, batch *input.Batch, step *api.FileStep) error {
	if err := p.encode(ctx, batch); err != nil {
		return err
	}
	if p.RetryFor > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.RetryFor)
		defer cancel()
	}
	reply, err := p.Client.SendWithRetries(ctx, p.Stream, api.Batch{JSON: p.body, Step: step})
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Status == http.StatusUnprocessableEntity && refusal.EventsReply != nil {
		reply, err = *refusal.EventsReply, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.summary.Accepted += reply.Accepted
	p.summary.Rejected += reply.Rejected
	const shown = 5
	for i := 0; i < len(reply.Errors) && p.rejected < shown; i, p.rejected = i+1, p.rejected+1 {
		p.Warn(fmt.Sprintf("%s: rejected: %s", batch.Source.Name, reply.Errors[i].Reason))
	}
	if err == nil && p.Read.Strict && reply.Rejected > 0 {
		err = fmt.Errorf("%s: an event was rejected, and the others of its batch were counted", batch.Source.Name)
	}
	return err
}

func (p *pass) encode(ctx context.Context, batch *input.Batch) error {
	var verdicts []distinct.Verdict
	if p.sieve != nil {
		batch.Turn, p.turn = p.turn, p.turn+1
		var err error
		if verdicts, err = p.judge.Verdicts(ctx, batch); err != nil {
			return err
		}
		if slices.ContainsFunc(verdicts, distinct.Verdict.IsDeferred) {
			return errors.New("the lists do not fit in --memory; raise it, or pass the file through dedup first")
		}
	}
	// A new body each time, since a transport may still hold the last.
	body := make([]byte, 0, len(p.body)+len(p.body)/8)
	hasOwnTime := slices.ContainsFunc(p.fields, func(field string) bool { return strings.EqualFold(field, p.Settings.Time) })
	for i := range batch.Len {
		if p.sieve != nil {
			verdict := p.sieve.WithoutID()
			if batch.IDs[0][i] != nil {
				verdict, verdicts = verdicts[0], verdicts[1:]
			}
			if verdict != distinct.Pass {
				continue
			}
		}
		separator := byte('{')
		for f, field := range p.fields {
			body, separator = jsontext.AppendString(append(jsontext.AppendString(append(body, separator), field), ':'), batch.Groups[f][i]), ','
		}
		if len(batch.Times) > 0 && !hasOwnTime {
			body = appendTime(append(jsontext.AppendString(append(body, ','), p.Settings.Time), ':'), batch.Times[i])
		}
		body = append(body, "}\n"...)
	}
	p.body = body
	return nil
}

// appendTime writes Unix seconds where they cannot be taken for anything else.
func appendTime(dst []byte, t int64) []byte {
	if t >= 1e8 && t < 1e10 {
		return strconv.AppendInt(dst, t, 10)
	}
	return time.Unix(t, 0).UTC().AppendFormat(dst, `"2006-01-02T15:04:05Z"`)
}
