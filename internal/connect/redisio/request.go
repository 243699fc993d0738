package redisio

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/connect/retry"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// A request is sent once it has this much. A piece more is still within the stream's limits.
const requestBytes, requestIDs, requestCells = 4 << 20, stream.MaxImportIDs / 4, 2000

// request is the cells that are yet to be sent.
type request struct {
	cells      []api.Cell
	cellKeys   [][]*sourceKey // that each cell comes from
	shared     map[string]int // the places of the cells that several keys add to
	bytes, ids int
}

func (r *request) add(key *sourceKey, cell api.Cell) {
	r.cells, r.cellKeys = append(r.cells, cell), append(r.cellKeys, []*sourceKey{key})
	r.bytes += len(key.name) + len(cell.Bitmap) + len(cell.Sketch)
}

// cellName is the same for cells that a stream takes as one.
func cellName(cell api.Cell) string {
	name := []byte(cell.Period)
	for _, value := range cell.Values {
		name = strconv.AppendQuote(name, string(idrule.Trim(value)))
	}
	return string(name)
}

// sharedCell returns the cell with the period and values of an empty one, for a key to add to at once.
func (r *request) sharedCell(key *sourceKey, empty api.Cell) *api.Cell {
	if r.shared == nil {
		r.shared = map[string]int{}
	}
	name := cellName(empty)
	at, isThere := r.shared[name]
	if isThere {
		r.cellKeys[at] = append(r.cellKeys[at], key)
	} else {
		at = len(r.cells)
		r.shared[name] = at
		r.add(key, empty)
	}
	return &r.cells[at]
}

func (im *Importer) flushIfFull(ctx context.Context) error {
	if im.bytes >= requestBytes || im.ids >= requestIDs || len(im.cells) >= requestCells {
		return im.flush(ctx)
	}
	return nil
}

func (im *Importer) flush(ctx context.Context) error {
	full := im.request
	im.request = request{}
	if len(full.cells) == 0 || im.API == nil {
		return nil
	}
	// This only ends the waiting for a server that is busy or restarting, and never a call.
	patience, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	reply, err := retry.Do(patience, func() (api.ImportReply, error) {
		return im.API.Import(ctx, im.Stream, api.Import{ID: im.ID, By: strings.Join(im.Fields(), ","), Cells: full.cells})
	})
	im.mixed += reply.Mixed
	for _, problem := range reply.Errors {
		if problem.Line < 1 || problem.Line > len(full.cells) {
			continue
		}
		for _, key := range full.cellKeys[problem.Line-1] {
			im.skip(key.name, problem.Reason)
		}
	}
	return err
}
