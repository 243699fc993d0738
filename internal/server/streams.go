package server

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/fault"
	"github.com/uniques-dev/uniques/internal/jsontext"
)

func (s *Server) streamRoutes() []route {
	const get, put, post, one = http.MethodGet, http.MethodPut, http.MethodPost, "/v1/streams/{stream}"
	selecting := func(more ...string) []string { return append(more, "id", "where", "from", "to", "last") }
	return []route{
		{get, "/v1/streams", reader, "listStreams", "List the streams", nil, nil, replies(s.listStreams)},
		{put, one, admin, "putStream", "Make a stream, or change keep, max_values and by", nil, reflect.TypeFor[client.StreamSettings](), replies(s.putStream)},
		{get, one, reader, "getStream", "Show a stream's settings and what it stores", nil, nil, replies(s.getStream)},
		deletes(one, admin, "deleteStream", "Delete a stream and its data", func(c *call) error { return s.Streams.Delete(c.ctx, c.stream()) }),
		{get, one + "/settings", reader | writer, "getStreamSettings", "Show a stream's settings alone", nil, nil, replies(s.getSettings)},
		{post, one + "/events", writer, "sendEvents", "Count events: one object, an array, or JSON Lines", nil, eventsType, replies(s.sendEvents)},
		{get, one + "/files/{file}", writer, "getFileMarks", "Show how far the files with this first record have been counted", nil, nil, replies(s.getFileMarks)},
		{get, one + "/count", reader, "count", "Count events and uniques", selecting("by", "top", "per", "rolling"), nil, replies(s.count)},
		{get, one + "/member", reader, "member", "Ask whether an id was seen", selecting("value"), nil, replies(s.member)},
		{get, one + "/cohorts", reader, "cohorts", "Show retention", selecting("per"), nil, replies(s.cohorts)},
		{post, "/v1/sets/count", reader, "countSet", "Count a set", nil, reflect.TypeFor[client.Set](), replies(s.countSet)},
		{post, "/v1/sets/members", reader, "listMembers", "List a set's ids, a page at a time", nil, reflect.TypeFor[client.MembersQuery](), replies(s.members)},
	}
}

func (c *call) stream() string { return c.PathValue("stream") }

func (c *call) selection() client.Selection {
	return client.Selection{ID: c.query.Get("id"), Where: c.query["where"], From: c.query.Get("from"), To: c.query.Get("to"), Last: c.query.Get("last")}
}

// positive returns 0 for a parameter that is absent.
func (c *call) positive(name string) (int, error) {
	n, err := strconv.Atoi(c.query.Get(name))
	if c.query.Has(name) && (err != nil || n < 1) {
		return 0, fault.Invalid("%s: %.40q is not a number from 1", name, c.query.Get(name))
	}
	return n, nil
}

func (s *Server) listStreams(c *call) (client.StreamList, error) {
	streams, err := s.Streams.List(c.ctx)
	for i := range streams {
		streams[i].Name = jsontext.Unicode(streams[i].Name)
	}
	return client.StreamList{Streams: streams}, err
}

func (s *Server) putStream(c *call) (client.StreamSettings, error) {
	settings, err := decode[client.StreamSettings](c)
	if err != nil {
		return settings, err
	}
	return s.Streams.Put(c.ctx, c.stream(), settings)
}

func (s *Server) getStream(c *call) (client.StreamDetails, error) {
	details, err := s.Streams.Details(c.ctx, c.stream())
	details.Name = jsontext.Unicode(details.Name)
	return details, err
}

func (s *Server) getSettings(c *call) (client.StreamSettings, error) {
	return s.Streams.Settings(c.ctx, c.stream())
}

func (s *Server) sendEvents(c *call) (reply client.EventsReply, err error) {
	batch := client.Batch{IdempotencyKey: c.Header.Get("Idempotency-Key")}
	if step := c.Header.Get(client.FileStepHeader); step != "" {
		if err := json.Unmarshal([]byte(step), &batch.Step); err != nil {
			return reply, fault.Invalid("%s: %w", client.FileStepHeader, err)
		}
	}
	if batch.JSON, err = c.body(MaxBodyBytes); err != nil {
		return reply, err
	}
	reply, replayed, err := s.Streams.Ingest(c.ctx, c.stream(), batch)
	switch {
	case err != nil:
		return reply, err
	case replayed:
		c.w.Header().Set("Idempotent-Replayed", "true")
		s.metrics.replayed.Add(float64(reply.Accepted))
	default:
		s.metrics.accepted.Add(float64(reply.Accepted))
		s.metrics.rejected.Add(float64(reply.Rejected))
	}
	return reply, refuseIfAllRejected("event", reply)
}

func (s *Server) getFileMarks(c *call) (client.FileMarks, error) {
	return s.Streams.FileMarks(c.ctx, c.stream(), c.PathValue("file"))
}

func (s *Server) count(c *call) (reply client.CountReply, err error) {
	query := client.CountQuery{Selection: c.selection(), By: c.query.Get("by"), Per: c.query.Get("per")}
	if query.Top, err = c.positive("top"); err != nil {
		return reply, err
	}
	if query.Rolling, err = c.positive("rolling"); err != nil {
		return reply, err
	}
	reply, err = s.Streams.Count(c.ctx, c.stream(), query)
	for _, row := range reply.Rows {
		for field, value := range row.By {
			row.By[field] = jsontext.Unicode(value)
		}
	}
	return reply, err
}

func (s *Server) member(c *call) (client.MemberReply, error) {
	member, err := s.Streams.Member(c.ctx, c.stream(), c.selection(), c.query["value"])
	return client.MemberReply{Member: member}, err
}

func (s *Server) cohorts(c *call) (client.CohortsReply, error) {
	return s.Streams.Cohorts(c.ctx, c.stream(), c.selection(), c.query.Get("per"))
}

func (s *Server) countSet(c *call) (client.SetCount, error) {
	set, err := decode[client.Set](c)
	if err != nil {
		return client.SetCount{}, err
	}
	return s.Streams.CountSet(c.ctx, set)
}

func (s *Server) members(c *call) (client.MembersPage, error) {
	query, err := decode[client.MembersQuery](c)
	if err != nil {
		return client.MembersPage{}, err
	}
	page, err := s.Streams.Members(c.ctx, query)
	makeUnicode(page.IDs)
	return page, err
}
