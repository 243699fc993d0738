package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

func (e *Engine) PutStream(ctx context.Context, name string, settings api.StreamSettings) (api.StreamSettings, error) {
	return e.streams.Put(ctx, name, settings)
}

func (e *Engine) Stream(ctx context.Context, name string) (api.StreamDetails, error) {
	details, err := e.streams.Details(ctx, name)
	details.Name = jsontext.Unicode(details.Name)
	return details, err
}

func (e *Engine) StreamSettings(ctx context.Context, name string) (api.StreamSettings, error) {
	return e.streams.Settings(ctx, name)
}

func (e *Engine) Streams(ctx context.Context) ([]api.Stream, error) {
	streams, err := e.streams.List(ctx)
	for i := range streams {
		streams[i].Name = jsontext.Unicode(streams[i].Name)
	}
	return streams, err
}

func (e *Engine) DeleteStream(ctx context.Context, name string) error {
	return e.streams.Delete(ctx, name)
}

func (e *Engine) Send(ctx context.Context, stream, idempotencyKey string, events ...api.Event) (api.EventsReply, error) {
	return e.SendBatch(ctx, stream, api.Batch{JSON: jsontext.AppendEvents(nil, events...), IdempotencyKey: idempotencyKey})
}

func (e *Engine) SendBatch(ctx context.Context, stream string, batch api.Batch) (api.EventsReply, error) {
	reply, _, err := e.Ingest(ctx, stream, batch)
	return reply, err
}

// Ingest is SendBatch for a server, which also reports whether the reply is an earlier one
// that was kept under the idempotency key.
func (e *Engine) Ingest(ctx context.Context, stream string, batch api.Batch) (reply api.EventsReply, replayed bool, err error) {
	reply, replayed, err = e.streams.Ingest(ctx, stream, batch)
	return reply, replayed, cmp.Or(err, refuseIfAllRejected("event", reply))
}

// refuseIfAllRejected keeps a caller that looks only for errors from losing everything unawares.
func refuseIfAllRejected(noun string, reply api.EventsReply) error {
	if reply.Accepted > 0 || reply.Rejected == 0 {
		return nil
	}
	detail := fmt.Sprintf("every %s was rejected; line %d: %s", noun, reply.Errors[0].Line, reply.Errors[0].Reason)
	return &api.Error{Kind: api.ErrInvalid, Detail: detail, EventsReply: new(reply)}
}

func (e *Engine) FileMarks(ctx context.Context, stream, file string) (api.FileMarks, error) {
	return e.streams.FileMarks(ctx, stream, file)
}

func (e *Engine) TopicOffsets(ctx context.Context, stream, topic string) ([]api.TopicOffset, error) {
	return e.streams.TopicOffsets(ctx, stream, topic)
}

func (e *Engine) SendMessages(ctx context.Context, stream, topic string, steps []api.TopicStep, messages []api.Message) (api.MessagesReply, error) {
	return e.streams.Consume(ctx, stream, topic, steps, messages)
}

func (e *Engine) Import(ctx context.Context, stream string, cells api.Import) (api.ImportReply, error) {
	return e.streams.Import(ctx, stream, cells)
}

func (e *Engine) Export(ctx context.Context, stream string, q api.ExportQuery) (api.ExportPage, error) {
	return e.streams.Export(ctx, stream, q)
}

func (e *Engine) Count(ctx context.Context, stream string, q api.CountQuery) (api.CountReply, error) {
	reply, err := e.streams.Count(ctx, stream, q)
	for _, row := range reply.Rows {
		for field, value := range row.By {
			row.By[field] = jsontext.Unicode(value)
		}
	}
	return reply, err
}

func (e *Engine) Member(ctx context.Context, stream string, s api.Selection, value ...string) (bool, error) {
	return e.streams.Member(ctx, stream, s, value)
}

func (e *Engine) Cohorts(ctx context.Context, stream string, s api.Selection, per string) (api.CohortsReply, error) {
	return e.streams.Cohorts(ctx, stream, s, per)
}

func (e *Engine) Lifecycle(ctx context.Context, stream string, s api.Selection, per string) (api.LifecycleReply, error) {
	return e.streams.Lifecycle(ctx, stream, s, per)
}

func (e *Engine) Frequency(ctx context.Context, stream string, s api.Selection) (api.FrequencyReply, error) {
	return e.streams.Frequency(ctx, stream, s)
}

func (e *Engine) CountSet(ctx context.Context, set api.Set) (api.SetCount, error) {
	return e.streams.CountSet(ctx, set)
}

func (e *Engine) Members(ctx context.Context, set api.Set, page api.Page) (api.MembersPage, error) {
	q := api.MembersQuery{Set: set, Cursor: page.Cursor}
	if page.Limit != 0 {
		q.Limit = &page.Limit
	}
	return e.MembersRaw(ctx, q)
}

// makeUnicode spells out the bytes of ids that are not UTF-8, since a reply is text.
func makeUnicode(ids []string) {
	for i, id := range ids {
		ids[i] = jsontext.Unicode(id)
	}
}
