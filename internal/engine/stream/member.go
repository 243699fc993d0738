package stream

import (
	"context"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/idrule"
)

func (q *scope) needExact(what string) error {
	if q.s.isExact() {
		return nil
	}
	return api.Invalid("%s needs exact mode, and the stream %.200q is approx; make one with \"mode\":\"exact\"", what, q.s.Name)
}

// wholeWindow refuses values that may have lost events to the other row. It is for answers that cannot be marked as too small.
func (q *scope) wholeWindow(cells []cell) (*window, error) {
	w, err := q.readWindow(q.dim, cells)
	if err != nil {
		return nil, err
	}
	partial, err := w.mayMiss(q.where)
	if partial {
		err = api.Invalid("%s had more than max_values values on a day of the range, so the ids of this value may not all be known", q.s.Settings.By[q.dim-1])
	}
	return w, err
}

func (q *scope) wholeSelection() (*window, error) {
	cells, err := q.cover(q.span)
	if err != nil {
		return nil, err
	}
	return q.wholeWindow(cells)
}

// normalized returns an id as the stream's sets have it, given a value for each of its fields.
func (s *stream) normalized(id int, values []string) ([]byte, error) {
	if len(values) != len(s.ids[id].Fields) {
		return nil, api.InvalidSetting("value", "give it once for each field of the id %s", s.idNames[id])
	}
	parts, empty := make([][]byte, len(values)), true
	for i, value := range values {
		if len(value) > MaxValueBytes {
			return nil, api.InvalidSetting("value", "it has %d bytes, and the limit is %d", len(value), MaxValueBytes)
		}
		var err error
		if parts[i], err = s.ids[id].Rules.Apply(idrule.Trim([]byte(value)), new([]byte)); err != nil {
			return nil, api.InvalidSetting("value", "%w", err)
		}
		empty = empty && len(parts[i]) == 0
	}
	if empty {
		return nil, api.InvalidSetting("value", "it is empty")
	}
	return input.AppendComposed(nil, parts), nil
}

func (v *Service) member(ctx context.Context, name string, selection api.Selection, values []string) (bool, error) {
	q, err := v.newScope(ctx, name, selection, nil, months)
	if err != nil {
		return false, err
	}
	if err := q.needExact("member"); err != nil {
		return false, err
	}
	ids := make([][]byte, 1)
	switch {
	case q.id < len(q.s.ids):
		ids[0], err = q.s.normalized(q.id, values)
	case len(values) == 1:
		ids, err = v.personsOf(ctx, q.s, values[0])
	default:
		err = api.InvalidSetting("value", "give it once")
	}
	if err != nil {
		return false, err
	}
	w, err := q.wholeSelection()
	if err != nil {
		return false, err
	}
	set, err := w.exactSet(ctx, w.values)
	if err != nil {
		return false, err
	}
	for _, id := range ids {
		ordinal, found, err := v.dictionary.Find(ctx, id)
		if err == nil && found {
			found, err = set.Has(ctx, ordinal)
		}
		if err != nil || found {
			return found, err
		}
	}
	return false, nil
}
