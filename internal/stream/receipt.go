package stream

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/fault"
	"github.com/uniques-dev/uniques/internal/resource"
	"github.com/uniques-dev/uniques/internal/store"
)

const receiptSeconds = 24 * 3600

// receipt is an idempotency key's. It is stored under the day of its request, so
// that old ones are one range to sweep, as a TagReply frame:
//
//	time (8) | the body's hash (16) | the reply as JSON
type receipt struct {
	key  string // hashed
	body []byte // hashed
}

const hashBytes = 16

func newReceipt(batch client.Batch) *receipt {
	if batch.IdempotencyKey == "" {
		return nil
	}
	key, body := sha256.Sum256([]byte(batch.IdempotencyKey)), sha256.Sum256(batch.JSON)
	return &receipt{string(key[:hashBytes]), body[:hashBytes]}
}

func receiptDay(now int64, later int) string {
	return resource.Numbered(now/86400 + int64(later))
}

// checkReceipts answers the requests that have been seen, and returns those that are to be counted.
func (c *commit) checkReceipts(group []*request) (live []*request, err error) {
	// Tomorrow is for a server whose clock is a little ahead of ours.
	days := []string{receiptDay(c.now, 0), receiptDay(c.now, -1), receiptDay(c.now, 1)}
	var keys []store.Key
	for _, r := range group {
		for i := 0; i < len(days) && r.receipt != nil; i++ {
			keys = append(keys, store.Key{Group: c.s.group(receiptKind), Name: days[i] + r.receipt.key})
		}
	}
	values, err := store.ReadAll(c.ctx, c.store, c.s.home, keys...)
	if err != nil {
		return nil, err
	}
	for _, r := range group {
		var ownKeys []store.Key
		var ownValues [][]byte
		if n := len(days); r.receipt != nil {
			ownKeys, ownValues, keys, values = keys[:n], values[:n], keys[n:], values[n:]
		}
		for i := 0; i < len(ownKeys) && r.err == nil && !r.replayed; i++ {
			r.err = c.replay(r, ownKeys[i], ownValues[i])
		}
		if r.err == nil && !r.replayed && r.step != nil {
			r.err = c.takeStep(r.step)
		}
		if r.err == nil && len(r.topic.steps) > 0 {
			r.err = c.moveOffsets(r.topic)
		}
		if r.err != nil || r.replayed {
			continue
		}
		if live = append(live, r); r.receipt != nil {
			for i, key := range ownKeys {
				c.counts.Expect(key, ownValues[i])
			}
			reply, _ := json.Marshal(r.reply) // it has only plain values
			c.counts.Add(store.Put, ownKeys[0], store.AppendFrame(nil, store.TagReply, slices.Concat(appendPeriod(nil, c.now), r.receipt.body, reply)))
		}
	}
	return live, nil
}

func (c *commit) replay(r *request, key store.Key, value []byte) error {
	payload, err := store.Payload(key, value, store.TagReply)
	switch {
	case value == nil || err != nil:
		return err
	case len(payload) < periodBytes+hashBytes:
		return store.Damaged(key, store.ErrPayload)
	case c.now-periodOf(payload) > receiptSeconds:
		return nil
	case !bytes.Equal(payload[periodBytes:][:hashBytes], r.receipt.body):
		return fault.Invalid("this Idempotency-Key was used with another body; give each batch a key of its own")
	}
	r.reply, r.replayed = client.EventsReply{}, true
	if err := json.Unmarshal(payload[periodBytes+hashBytes:], &r.reply); err != nil {
		return store.Damaged(key, err)
	}
	return nil
}

// The marks of the files that share a first record are JSON in a TagFileMarks frame.
const (
	maxMarkBytes   = 64
	maxPassedMarks = 64
	maxFileMarks   = 20_000
)

func checkStep(step *client.FileStep) error {
	if step != nil && (step.File == "" || max(len(step.File), len(step.To.Hash)) > maxMarkBytes || step.To.Offset < 1 || step.To.Passed) {
		return fault.Invalid("%s: want a file and a hash of up to %d bytes, and an offset from 1", client.FileStepHeader, maxMarkBytes)
	}
	return nil
}

// FileMarks returns how far the files with this hash of their first record have been counted.
func (v *Service) FileMarks(ctx context.Context, name, file string) (client.FileMarks, error) {
	s, err := v.load(ctx, name)
	if err != nil {
		return client.FileMarks{}, err
	}
	marks, _, err := v.readMarks(ctx, s, store.Key{Group: s.group(fileKind), Name: file})
	if err == nil {
		// The caller will skip what the marks cover, so they must be stored for good.
		err = v.store.Write(ctx, s.home, &store.Write{})
	}
	return marks, err
}

func (v *Service) readMarks(ctx context.Context, s *stream, key store.Key) (marks client.FileMarks, stored []byte, err error) {
	marks.Marks = []client.FileMark{}
	values, err := store.ReadAll(ctx, v.store, s.home, key)
	if err != nil || values[0] == nil {
		return marks, nil, err
	}
	payload, err := store.Payload(key, values[0], store.TagFileMarks)
	if err == nil && json.Unmarshal(payload, &marks) != nil {
		err = store.Damaged(key, errors.New("it is not JSON"))
	}
	return marks, values[0], err
}

func (c *commit) takeStep(step *client.FileStep) error {
	key := store.Key{Group: c.s.group(fileKind), Name: step.File}
	marks, stored, err := c.readMarks(c.ctx, c.s, key)
	if err != nil {
		return err
	}
	from := slices.IndexFunc(marks.Marks, func(m client.FileMark) bool {
		return step.From != nil && !m.Passed && m.Offset == step.From.Offset && m.Hash == step.From.Hash
	})
	switch {
	case step.From != nil && from < 0, step.From == nil && step.Version != marks.Version:
		return fault.New(fault.ErrConflict, "another ingest has moved on in this file; read its marks again")
	case from < 0 && len(marks.Marks) >= maxFileMarks:
		return fault.Invalid("%d different files that start with this same record have been counted, which is the limit", maxFileMarks)
	case from >= 0 && marks.Marks[from].Ended:
		marks.Marks[from].Passed = true
	case from >= 0:
		marks.Marks = slices.Delete(marks.Marks, from, from+1)
	}
	passed := 0
	slices.Reverse(marks.Marks)
	marks.Marks = slices.DeleteFunc(marks.Marks, func(m client.FileMark) bool {
		if m.Passed {
			passed++
		}
		return m.Passed && passed > maxPassedMarks
	})
	slices.Reverse(marks.Marks)
	marks.Version, marks.Marks = marks.Version+1, append(marks.Marks, step.To)
	c.counts.Expect(key, stored)
	c.counts.Add(store.Put, key, resource.Encode(store.TagFileMarks, marks))
	return nil
}
