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
	// Counters is set where events were imported, and not ids.
	Counters bool `json:"counters,omitempty"`
}

// importing is an import bound to a stream.
type importing struct {
	*Service
	ctx context.Context
	s   *stream

	id      int
	fields  []string
	dims    uint64 // those that the fields give a value to, and so the total
	own     int    // the dimension that is just the fields
	updates []update
	raises  []raise
	spans   []imported

	held  *heldCells
	reply api.ImportReply
}

// Import unites cells with the stream's own, and with the coarser cells and the total that hold them.
// Sets take a repeat without change, and a counter adds only the events that its cell lacks, so it needs no receipt.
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
		im := &importing{Service: v, ctx: ctx, s: s, held: v.newHeldCells(ctx, s)}
		if err := im.bind(in); err != nil {
			return nil, err
		}
		im.reply.Errors = []api.EventError{}
		for i := range in.Cells {
			if err := im.add(&in.Cells[i]); errors.Is(err, api.ErrInvalid) {
				im.reply.Errors = append(im.reply.Errors, api.EventError{Line: i + 1, Reason: err.Error()})
			} else if err != nil {
				return nil, err
			}
		}
		reply = im.reply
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
		if identity(fields) == identity(im.fields) {
			im.own = dim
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
	if cell.Events != 0 {
		return im.addCounter(cell, b, span)
	}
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
	return cmp.Or(im.addIDs(im.spread(cell, b), span), leftOut)
}

// addIDs leaves alone a cell that has the ids already, so that it keeps its events and stays exact.
func (im *importing) addIDs(updates []update, span period.Span) error {
	own, err := im.held.counts(&updates[0])
	if err != nil {
		return err
	}
	isKnown := true
	for i := 0; i < len(updates) && isKnown; i++ {
		if isKnown, err = im.held.hasIDs(&updates[i], im.id); err != nil {
			return err
		}
	}
	switch {
	case isKnown:
		im.reply.Known++
		return nil
	case own[importsColumn] >= settledImport: // it has had a counter
		for i := range updates {
			updates[i].imports += settledImport
		}
	case own[0] > 0 && own[importsColumn] == 0:
		im.reply.Mixed++
	}
	im.updates = append(im.updates, updates...)
	im.spans = withImported(im.spans, imported{ID: im.id, Grain: updates[0].finest, Dims: im.dims, Span: span})
	return nil
}

// spread returns an update for each dimension that a cell goes to, with that of its own dimension first.
func (im *importing) spread(cell *api.Cell, b update) (updates []update) {
	for dim, fields := range im.s.dims {
		if im.dims>>dim&1 == 0 {
			continue
		}
		var parts [][]byte
		for _, field := range fields {
			parts = append(parts, idrule.Trim(cell.Values[IndexOf(im.fields, field)]))
		}
		b.dim, b.label = dim, labelOf(input.AppendComposed(nil, parts))
		if dim == im.own {
			updates = slices.Insert(updates, 0, b)
		} else {
			updates = append(updates, b)
		}
	}
	return updates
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
				members = append(members, im.s.hash(strconv.AppendUint(digits, id, 10)))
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
		if known.ID == more.ID && known.Grain == more.Grain && known.Dims == more.Dims && known.Counters == more.Counters {
			list[i].Span = known.Join(more.Span)
			return list
		}
	}
	return append(list, more)
}

// importUpdates returns copies, since a try at a commit changes them.
func (c *commit) importUpdates() ([]*update, error) {
	raised, err := c.raiseEvents()
	var updates []*update
	for _, b := range slices.Concat(c.importing.updates, raised) {
		b.deltas = make([][]byte, len(b.members))
		updates = append(updates, &b)
	}
	return updates, err
}

// appendImported folds an approx cell first, as it may be many sketches or millions of hashes.
func (c *commit) appendImported(key store.Key, cell *update, id int) {
	if len(cell.sketches) == 0 && len(cell.members[id]) == 0 {
		return
	}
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
			case im.Counters:
				lacks = cmp.Or(lacks, "events but no ids")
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
