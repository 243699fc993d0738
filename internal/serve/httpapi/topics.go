package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"strconv"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
)

func (s *Server) topicOffsets(ctx context.Context, stream, topic string) (api.TopicOffsets, error) {
	offsets, err := s.Engine.TopicOffsets(ctx, stream, topic)
	return api.TopicOffsets{Offsets: offsets}, err
}

func (s *Server) sendMessages(c *call) (reply api.MessagesReply, err error) {
	body, err := c.body(MaxBodyBytes)
	if err != nil {
		return reply, err
	}
	line, body, _ := bytes.Cut(body, []byte("\n"))
	var steps []api.TopicStep
	if len(line) > maxJSONBytes {
		return reply, api.Errorf(api.ErrTooLarge, "the steps are over the limit of %d MiB", maxJSONBytes>>20)
	} else if err := json.Unmarshal(line, &steps); err != nil {
		return reply, api.Invalid("the first line must be the steps, as a JSON array: %.300s", err.Error())
	}
	messages, err := cutMessages(body)
	if err == nil {
		err = inflight.Charge(c.ctx, len(messages)*200) // each may be rejected, with a reason of its own
	}
	if err != nil {
		return reply, err
	}
	reply, err = s.Engine.SendMessages(c.ctx, c.name(), c.PathValue("topic"), steps, messages)
	if err == nil {
		s.metrics.accepted.Add(float64(reply.Accepted))
		s.metrics.rejected.Add(float64(len(reply.Errors)))
	}
	return reply, err
}

// cutMessages reads what [client.Client.SendMessages] writes.
func cutMessages(body []byte) ([]api.Message, error) {
	messages := make([]api.Message, 0, min(len(body)/64, input.MaxEvents))
	for len(body) > 0 {
		line, rest, _ := bytes.Cut(body, []byte("\n"))
		timeText, lengthText, _ := bytes.Cut(line, []byte(" "))
		seconds, timeErr := strconv.ParseInt(string(timeText), 10, 48)
		length, lengthErr := strconv.Atoi(string(lengthText))
		if timeErr != nil || lengthErr != nil || length < 0 || length >= len(rest) || rest[length] != '\n' {
			return nil, api.Invalid("message %d: want a line with a time and a length, that many bytes, and a line feed", len(messages)+1)
		}
		if len(messages) == input.MaxEvents {
			return nil, api.Errorf(api.ErrTooLarge, "%w", input.ErrTooManyEvents)
		}
		// With its line feed, a message takes the parser's quick way.
		messages, body = append(messages, api.Message{JSON: rest[:length+1], Time: seconds}), rest[length+1:]
	}
	return messages, nil
}
