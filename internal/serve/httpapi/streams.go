package httpapi

import (
	"context"
	"encoding/json"

	"github.com/uniques-dev/uniques/api"
)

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
	reply, replayed, err := s.Engine.Ingest(c.ctx, c.name(), batch)
	if replayed {
		c.w.Header().Set("Idempotent-Replayed", "true")
		s.metrics.replayed.Add(float64(reply.Accepted))
	} else {
		s.metrics.accepted.Add(float64(reply.Accepted))
		s.metrics.rejected.Add(float64(reply.Rejected))
	}
	return reply, err
}

func (s *Server) member(ctx context.Context, stream string, q api.MemberQuery) (api.MemberReply, error) {
	member, err := s.Engine.Member(ctx, stream, q.Selection, q.Value...)
	return api.MemberReply{Member: member}, err
}

func (s *Server) cohorts(ctx context.Context, stream string, q api.CohortsQuery) (api.CohortsReply, error) {
	return s.Engine.Cohorts(ctx, stream, q.Selection, q.Per)
}

func (s *Server) lifecycle(ctx context.Context, stream string, q api.LifecycleQuery) (api.LifecycleReply, error) {
	return s.Engine.Lifecycle(ctx, stream, q.Selection, q.Per)
}

func (s *Server) countSet(ctx context.Context, _ string, set api.Set) (api.SetCount, error) {
	if err := admitSet(ctx, set); err != nil {
		return api.SetCount{}, err
	}
	return s.Engine.CountSet(ctx, set)
}

func (s *Server) members(ctx context.Context, _ string, q api.MembersQuery) (api.MembersPage, error) {
	if err := admitSet(ctx, q.Set); err != nil {
		return api.MembersPage{}, err
	}
	return s.Engine.MembersRaw(ctx, q)
}
