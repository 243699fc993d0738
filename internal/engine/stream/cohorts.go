package stream

import (
	"context"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/period"
)

// MaxCohorts bounds a triangle, which grows with its square.
const MaxCohorts = 1000

func parseDaysOrMore(name string) (period.Grain, error) {
	per, err := period.ParseGrain(name)
	if err != nil || per == "" || per == period.Hour {
		return per, api.InvalidSetting("per", "want day, week or month, not %.40q", name)
	}
	return per, nil
}

func (v *Service) cohorts(ctx context.Context, name string, selection api.Selection, perName string) (reply api.CohortsReply, err error) {
	per, err := parseDaysOrMore(perName)
	if err != nil {
		return reply, err
	}
	q, err := v.newScope(ctx, name, selection, nil, coarsestFor(per))
	if err != nil {
		return reply, err
	}
	if err := q.needExact("cohorts"); err != nil {
		return reply, err
	}
	calendar, starts, err := q.periods(per, MaxCohorts)
	reply.Cohorts = make([]api.Cohort, len(starts))
	if err != nil || len(starts) == 0 {
		return reply, err
	}
	earlier, err := q.earlierSet("some earlier visits have expired, so a cohort may have people who were in truth first seen before it")
	if err != nil {
		return reply, err
	}
	sets, err := q.setsOf(calendar, starts)
	if err != nil {
		return reply, err
	}
	const countBytes = 24 // in the table and in its JSON
	if err := inflight.Charge(ctx, len(sets)*len(sets)*countBytes); err != nil {
		return reply, err
	}
	met, err := idset.CountByFirst(ctx, append([]idset.Set{earlier}, sets...))
	if err != nil {
		return reply, err
	}
	for i, start := range starts {
		reply.Cohorts[i] = api.Cohort{Period: calendar.Label(start), Size: met[i+1][i+1], Returned: met[i+1][i+2:]}
	}
	reply.Warnings, err = q.allWarnings()
	return reply, err
}
