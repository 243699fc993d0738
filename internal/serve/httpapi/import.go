package httpapi

import (
	"context"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

// importBody is an [api.Import] whose cells are counted as they are decoded, since an empty one takes fifty times its text.
type importBody struct {
	api.Import
	Cells cells `json:"cells"`
}

type cells []api.Cell

var errTooManyCells = api.Errorf(api.ErrTooLarge, "an import has at most %d cells; send less at a time", stream.MaxImportCells)

// UnmarshalJSON implements [json.Unmarshaler].
func (all *cells) UnmarshalJSON(value []byte) error {
	if value[0] == 'n' {
		return nil
	}
	return jsontext.EachElement(value, func(element []byte) error {
		if len(*all) == stream.MaxImportCells {
			return errTooManyCells
		}
		cell, err := parse[api.Cell](element)
		*all = append(*all, cell)
		return err
	})
}

func (s *Server) importCells() endpoint {
	return takes[api.Import](withBody(MaxBodyBytes, func(ctx context.Context, name string, body importBody) (api.ImportReply, error) {
		body.Import.Cells = body.Cells
		return s.Engine.Import(ctx, name, body.Import)
	}))
}
