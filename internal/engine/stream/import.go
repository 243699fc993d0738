package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// Limits on one import request.
const (
	MaxImportCells = 10_000
	MaxImportIDs   = 2 << 20
)

// imported is what has been imported of one id, in one grain and the coarser ones, to some dimensions.
// It lets a query say when it asks for what those periods cannot tell.
type imported struct {
	ID    int    `json:"id"`
	Grain int    `json:"grain"`
	Dims  uint64 `json:"dims"` // a bit for each
	period.Span
}

// importing is an import bound to a stream.
type importing struct {
	*Service
	ctx context.Context
	s   *stream

	id      int
	fields  []string
	dims    uint64 // those that the fields give a value to, and so the total
	updates []update
	spans   []imported
}

// Import unites cells with the stream's own, and with the coarser cells and the total that hold them.
// Sets take a repeat without change, and no event is counted, so it needs no receipt.
func (v *Service) Import(ctx context.Context, name string, in api.Import) (reply api.ImportReply, err error) {
	ids := 0
	for _, cell := range in.Cells {
		ids += len(cell.IDs)
		for _, b := range cell.Bitmap {
			ids += bits.OnesCount8(b)
		}
	}
	if len(in.Cells) > MaxImportCells || ids > MaxImportIDs {
		return reply, api.Errorf(api.ErrTooLarge, "an import has at most %d cells and %d ids; send less at a time", MaxImportCells, MaxImportIDs)
	}
	if _, err := v.load(ctx, name); err != nil {
		return reply, err
	}
	_, err = v.submit(ctx, name, func(s *stream) (*request, error) {
		im := &importing{Service: v, ctx: ctx, s: s}
		if err := im.bind(in); err != nil {
			return nil, err
		}
		reply.Errors = []api.EventError{}
		for i := range in.Cells {
			if err := im.add(&in.Cells[i]); errors.Is(err, api.ErrInvalid) {
				reply.Errors = append(reply.Errors, api.EventError{Line: i + 1, Reason: err.Error()})
			} else if err != nil {
				return nil, err
			}
		}
		return &request{stream: s, importing: im}, nil
	})
	return reply, err
}

// CheckImport returns the place of an id in complete settings, if it can be imported by these fields.
func CheckImport(settings api.StreamSettings, id string, fields []string) (int, error) {
	at := IndexOf(settings.ID, cmp.Or(id, settings.ID[0]))
	switch {
	case at < 0:
		return 0, api.Invalid("the stream has no id %.200q to import to; its ids are %q", id, settings.ID)
	case len(Fields(settings.ID[at])) > 1:
		return 0, api.Invalid("the id %q is composed of several fields, so no id from elsewhere would equal it", settings.ID[at])
	case len(fields) > 0 && !slices.ContainsFunc(settings.By, func(by string) bool {
		return len(Fields(by)) == len(fields) && identity(Fields(by)) == identity(fields)
	}):
		return 0, api.Invalid("the stream is not counted by %.200q; its dimensions are %q, and stream update --by adds one", identity(fields), settings.By)
	}
	return at, nil
}

func (im *importing) bind(in api.Import) (err error) {
	if in.By != "" {
		im.fields = Fields(in.By)
	}
	im.id, err = CheckImport(im.s.Settings, in.ID, im.fields)
	for dim, fields := range im.s.dims {
		if !slices.ContainsFunc(fields, func(field string) bool { return IndexOf(im.fields, field) < 0 }) {
			im.dims |= 1 << dim
		}
	}
	return err
}

// add returns an ErrInvalid if it leaves out the cell, or some of its ids.
func (im *importing) add(cell *api.Cell) error {
	grain, span, err := im.place(cell)
	if err != nil {
		return err
	}
	b := update{hour: span.Start, finest: grain, imports: 1, members: make([][]uint64, len(im.s.idNames))}
	if len(cell.Sketch) > 0 {
		if im.s.isExact() {
			return api.Invalid("a HyperLogLog has no ids to give to an exact stream; import it to an approx one")
		} else if err := new(hll.Sketch).UnmarshalBinary(cell.Sketch); err != nil {
			return api.Invalid("%w", err)
		}
		b.sketches = store.AppendFrame(nil, store.TagImported, cell.Sketch)
	}
	members, leftOut := im.membersOf(cell)
	if leftOut != nil && (!errors.Is(leftOut, api.ErrInvalid) || len(members) == 0) {
		return leftOut
	}
	b.members[im.id] = members
	for b.dim = range im.s.dims {
		if im.dims>>b.dim&1 != 0 {
			var parts [][]byte
			for _, field := range im.s.dims[b.dim] {
				parts = append(parts, idrule.Trim(cell.Values[IndexOf(im.fields, field)]))
			}
			b.label = labelOf(input.AppendComposed(nil, parts))
			im.updates = append(im.updates, b)
		}
	}
	im.spans = withImported(im.spans, imported{im.id, grain, im.dims, span})
	return leftOut
}

func (im *importing) place(cell *api.Cell) (grain int, span period.Span, err error) {
	if len(cell.Values) != len(im.fields) || slices.ContainsFunc(cell.Values, func(value []byte) bool { return len(value) > MaxValueBytes }) {
		return 0, span, api.Invalid("want a value of up to %d bytes for each of %q", MaxValueBytes, im.fields)
	}
	now := im.now()
	if span, err = period.ParseRange(cell.Period, cell.Period, "", im.s.zone, now); err != nil {
		return 0, span, api.Invalid("%.300s", err.Error())
	}
	for grain < grainCount && (cell.Period == "" || im.s.calendar(grain).At(span.Start) != span) {
		grain++
	}
	if grain == grainCount {
		return 0, span, api.Invalid("the period %.40q is not an hour, a day or a month", cell.Period)
	}
	if span.Start > now.Add(maxAheadSeconds*time.Second).Unix() {
		return 0, span, api.Invalid("%s is more than 24 hours ahead", cell.Period)
	}
	for g, horizon := range im.s.horizonsAt(now.Unix()) {
		if g >= grain && im.s.calendar(g).At(span.Start).Start >= horizon {
			return grain, span, nil
		}
	}
	return 0, span, api.Invalid("%s is older than all that is kept", cell.Period)
}

// membersOf takes ids as it would an event's.
func (im *importing) membersOf(cell *api.Cell) (members []uint64, err error) {
	if cell.FirstID < 0 || cell.FirstID > 1<<62 {
		return nil, api.InvalidSetting("first_id", "%d is not from 0 to 2^62", cell.FirstID)
	}
	rules, ids, digits := im.s.ids[im.id].Rules, slices.Clip(cell.IDs), make([]byte, 0, 20)
	for at, b := range cell.Bitmap {
		for ; b != 0; b &^= 0x80 >> bits.LeadingZeros8(b) {
			switch id := uint64(cell.FirstID) + uint64(8*at+bits.LeadingZeros8(b)); {
			case len(rules) > 0 || im.s.isExact() && id > math.MaxUint32:
				ids = append(ids, strconv.AppendUint(nil, id, 10))
			case im.s.isExact():
				members = append(members, id) // it is its own ordinal
			default:
				members = append(members, hll.Hash(strconv.AppendUint(digits, id, 10)))
			}
		}
	}
	var leftOut error
	var scratch []byte
	usable := make([][]byte, 0, len(ids))
	for _, given := range ids {
		id, err := rules.Apply(idrule.Trim(given), &scratch)
		if len(given) > MaxValueBytes || err == nil && len(id) == 0 {
			err = fmt.Errorf("it is empty, or has more than %d bytes", MaxValueBytes)
		}
		if err == nil {
			usable = append(usable, id)
		} else if leftOut == nil {
			leftOut = api.Invalid("some ids are left out, such as %.40q: %w", given, err)
		}
	}
	others, err := im.members(im.ctx, im.s, usable)
	return append(members, others...), cmp.Or(err, leftOut)
}

// withImported returns a new list, in which the entry of the same id, grain and dimensions has grown.
func withImported(list []imported, more imported) []imported {
	list = slices.Clone(list)
	for i, known := range list {
		if known.ID == more.ID && known.Grain == more.Grain && known.Dims == more.Dims {
			list[i].Span = known.Join(more.Span)
			return list
		}
	}
	return append(list, more)
}

// newUpdates returns copies, since a try at a commit changes them.
func (im *importing) newUpdates() []*update {
	updates := make([]*update, len(im.updates))
	for i, b := range im.updates {
		b.deltas, updates[i] = make([][]byte, len(b.members)), &b
	}
	return updates
}

// appendImported folds an approx cell first, as it may be many sketches or millions of hashes.
func (c *commit) appendImported(key store.Key, cell *update, id int) {
	if !c.s.isExact() && cell.deltas[id] == nil {
		// The sketches have been checked.
		cell.deltas[id], _ = foldApprox(*c.s.Settings.ExactBelow)(key, appendHashes(slices.Clip(cell.sketches), cell.members[id]))
	}
	c.appendSet(key, cell, id)
}

// warnOfImports warns where a cell is in the time of some imports, and none of them reached it.
func (q *scope) warnOfImports(dim int, cells []cell) {
	for _, c := range cells {
		lacks := ""
		for _, im := range q.s.State.Imported {
			switch {
			case im.Clip(c.Span).IsEmpty():
				continue
			case im.ID != q.id:
				lacks = "no id " + q.s.idNames[q.id]
			case im.Dims>>dim&1 == 0:
				lacks = "no values of " + q.s.Settings.By[dim-1]
			case im.Grain > c.grain:
				lacks = "no " + string(grains[c.grain]) + "s"
			default:
				lacks = ""
			}
			if lacks == "" {
				break
			}
		}
		if lacks != "" {
			q.warn("some of the range was imported with " + lacks + ", so this leaves out what was imported")
		}
	}
}
