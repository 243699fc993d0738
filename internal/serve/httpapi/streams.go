package httpapi

import (
	"encoding/json"
	"net/http"
	"reflect"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

func (s *Server) streamRoutes() []route {
	const get, post, one = http.MethodGet, http.MethodPost, "/v1/streams/{name}"
	return []route{
		{get, "/v1/streams", reader, "listStreams", "List the streams", nil, nil, replies(s.listStreams)},
		puts(one, "putStream", "Make a stream, or change keep, max_values and by", s.Streams.Put),
		{get, one, reader, "getStream", "Show a stream's settings and what it stores", nil, nil, replies(s.getStream)},
		deletes(one, admin, "deleteStream", "Delete a stream and its data", func(c *call) error { return s.Streams.Delete(c.ctx, c.name()) }),
		{get, one + "/settings", reader | writer, "getStreamSettings", "Show a stream's settings alone", nil, nil, replies(s.getSettings)},
		{post, one + "/events", writer, "sendEvents", "Count events: one object, an array, or JSON Lines", nil, eventsType, replies(s.sendEvents)},
		{get, one + "/files/{file}", writer, "getFileMarks", "Show how far the files with this first record have been counted", nil, nil, replies(s.getFileMarks)},
		{get, one + "/count", reader, "count", "Count events and uniques", selecting("by", "top", "per", "rolling"), nil, replies(s.count)},
		{get, one + "/member", reader, "member", "Ask whether an id was seen", selecting("value"), nil, replies(s.member)},
		{get, one + "/cohorts", reader, "cohorts", "Show retention", selecting("per"), nil, replies(s.cohorts)},
		{post, "/v1/sets/count", reader, "countSet", "Count a set", nil, reflect.TypeFor[api.Set](), replies(s.countSet)},
		{post, "/v1/sets/members", reader, "listSetMembers", "List a set's ids, a page at a time", nil, reflect.TypeFor[api.MembersQuery](), replies(s.members)},
	}
}

func (s *Server) listStreams(c *call) (api.StreamList, error) {
	streams, err := s.Streams.List(c.ctx)
	for i := range streams {
		streams[i].Name = jsontext.Unicode(streams[i].Name)
	}
	return api.StreamList{Streams: streams}, err
}

func (s *Server) getStream(c *call) (api.StreamDetails, error) {
	details, err := s.Streams.Details(c.ctx, c.name())
	details.Name = jsontext.Unicode(details.Name)
	return details, err
}

func (s *Server) getSettings(c *call) (api.StreamSettings, error) {
	return s.Streams.Settings(c.ctx, c.name())
}

func (s *Server) sendEvents(c *call) (reply api.EventsReply, err error) {
	batch := api.Batch{IdempotencyKey: c.idempotencyKey()}
	if step := c.Header.Get(api.FileStepHeader); step != "" {
		if err := json.Unmarshal([]byte(step), &batch.Step); err != nil {
			return reply, api.InvalidSetting(api.FileStepHeader, "%w", err)
		}
	}
	if batch.JSON, err = c.body(MaxBodyBytes); err != nil {
		return reply, err
	}
	reply, replayed, err := s.Streams.Ingest(c.ctx, c.name(), batch)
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

func (s *Server) getFileMarks(c *call) (api.FileMarks, error) {
	return s.Streams.FileMarks(c.ctx, c.name(), c.PathValue("file"))
}

func (s *Server) count(c *call) (reply api.CountReply, err error) {
	query := api.CountQuery{Selection: c.selection(), By: c.query.Get("by"), Per: c.query.Get("per")}
	if query.Top, err = c.positive("top"); err != nil {
		return reply, err
	}
	if query.Rolling, err = c.positive("rolling"); err != nil {
		return reply, err
	}
	reply, err = s.Streams.Count(c.ctx, c.name(), query)
	for _, row := range reply.Rows {
		for field, value := range row.By {
			row.By[field] = jsontext.Unicode(value)
		}
	}
	return reply, err
}

func (s *Server) member(c *call) (api.MemberReply, error) {
	member, err := s.Streams.Member(c.ctx, c.name(), c.selection(), c.query["value"])
	return api.MemberReply{Member: member}, err
}

func (s *Server) cohorts(c *call) (api.CohortsReply, error) {
	return s.Streams.Cohorts(c.ctx, c.name(), c.selection(), c.query.Get("per"))
}

func (s *Server) countSet(c *call) (api.SetCount, error) {
	set, err := decode[api.Set](c)
	if err != nil {
		return api.SetCount{}, err
	}
	return s.Streams.CountSet(c.ctx, set)
}

func (s *Server) members(c *call) (api.MembersPage, error) {
	query, err := decode[api.MembersQuery](c)
	if err != nil {
		return api.MembersPage{}, err
	}
	page, err := s.Streams.Members(c.ctx, query)
	makeUnicode(page.IDs)
	return page, err
}
