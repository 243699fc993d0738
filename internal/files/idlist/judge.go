package idlist

import (
	"context"
	"slices"
	"strconv"

	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/idmatch"
)

// Judge gives the verdicts on one goroutine's batches, and looks for the ids that the lists miss.
type Judge struct {
	filter  *Filter
	keys    *distinct.Keys
	probers []*idmatch.Prober // one for each list
	doubts  []idmatch.Doubt
	ids     [][]byte
	text    []byte
}

// NewJudge returns a judge. Any number may work at once.
func (f *Filter) NewJudge() *Judge {
	j := &Judge{filter: f, keys: f.NewKeys()}
	for _, l := range f.lists {
		j.probers = append(j.probers, l.ids.NewProber())
	}
	return j
}

// Verdicts returns one for each record that has an id. They are valid until the next call.
func (j *Judge) Verdicts(ctx context.Context, batch *input.Batch) ([]distinct.Verdict, error) {
	j.keys.Reset()
	j.keys.AddAll(batch.IDs[0])
	j.keys.AddInts(batch.Ints)
	if err := j.filter.Check(ctx, batch.Seq, j.keys); err != nil {
		return nil, err
	}
	for i := range j.probers {
		if err := j.probe(i, batch); err != nil {
			return nil, err
		}
	}
	return j.keys.Verdicts, nil
}

func (j *Judge) probe(index int, batch *input.Batch) error {
	l, verdicts := j.filter.lists[index], j.keys.Verdicts
	if l.isOnly && l.ids.Wants()&idmatch.MayMatch != 0 && slices.Contains(verdicts, l.verdictIfListed()) {
		l.ids.SetMatched()
	}
	if (len(batch.Ints) > 0 || j.keys.AreUUIDs()) && l.ids.Wants() == 0 {
		return nil
	}
	j.doubts = slices.Grow(j.doubts[:0], len(verdicts))[:len(verdicts)]
	for i, verdict := range verdicts {
		j.doubts[i] = l.doubts[verdict]
	}
	return j.probers[index].Probe(j.judgedIDs(batch), j.doubts)
}

// judgedIDs returns the id that each verdict is on.
func (j *Judge) judgedIDs(batch *input.Batch) [][]byte {
	if len(batch.IDs[0]) == len(j.keys.Verdicts) && len(batch.Ints) == 0 {
		return batch.IDs[0]
	}
	j.ids, j.text = j.ids[:0], j.text[:0]
	for _, id := range batch.IDs[0] {
		if id != nil {
			j.ids = append(j.ids, id)
		}
	}
	for _, value := range batch.Ints {
		start := len(j.text)
		j.text = strconv.AppendInt(j.text, value, 10)
		j.ids = append(j.ids, j.text[start:])
	}
	return j.ids
}

// verdictIfListed returns the verdict on the first record of an id that is on this list and no other.
func (l *list) verdictIfListed() distinct.Verdict {
	if l.allows {
		return distinct.Pass
	}
	return distinct.Blocked
}

// setDoubts works out what each verdict leaves open about this list. A repeat has been looked at before.
func (l *list) setDoubts(all Lists) {
	for verdict := range l.doubts {
		if distinct.Verdict(verdict).IsDeferred() {
			l.doubts[verdict] = idmatch.MayMiss | idmatch.MayMatch
		}
	}
	if !l.allows {
		l.doubts[distinct.Pass], l.doubts[distinct.Blocked] = idmatch.MayMiss, idmatch.MayMatch
		return
	}
	l.doubts[distinct.Pass], l.doubts[distinct.Blocked] = idmatch.MayMatch, idmatch.MayMiss
	if len(all.NotIn) > 0 {
		l.doubts[distinct.Blocked] |= idmatch.MayMatch // it may be on both
	}
}
