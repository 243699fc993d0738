package client

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
)

func topicPath(stream, topic string) string {
	return streamPath(stream, "/topics/"+escapeSegment(topic))
}

// TopicOffsets returns how far a topic has been counted.
func (c *Client) TopicOffsets(ctx context.Context, stream, topic string) ([]TopicOffset, error) {
	reply, err := get[TopicOffsets](ctx, c, topicPath(stream, topic))
	return reply.Offsets, err
}

// SendMessages counts messages and takes the steps in one write. If the reply has
// errors, it has done neither: deal with those messages, and send the others again.
//
// The body is the steps as a line of JSON. Then each message is a line with its time
// and its length in bytes, those bytes, and a line feed.
func (c *Client) SendMessages(ctx context.Context, stream, topic string, steps []TopicStep, messages []Message) (MessagesReply, error) {
	line, _ := json.Marshal(steps) // it has only plain values
	size := len(line) + 1
	for _, m := range messages {
		size += len(m.JSON) + len("1782900000 1000\n\n")
	}
	body := append(append(make([]byte, 0, size), line...), '\n')
	for _, m := range messages {
		body = strconv.AppendInt(append(strconv.AppendInt(body, m.Time, 10), ' '), int64(len(m.JSON)), 10)
		body = append(append(append(body, '\n'), m.JSON...), '\n')
	}
	return call[MessagesReply](ctx, c, request{method: http.MethodPost, path: topicPath(stream, topic), header: http.Header{"Content-Type": {"application/octet-stream"}}, body: body})
}
