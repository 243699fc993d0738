package server

import (
	"bytes"
	"encoding/json"
	"net/http"
	"reflect"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/fault"
)

func (s *Server) importRoutes() []route {
	const one = "/v1/streams/{stream}"
	return []route{
		{http.MethodPost, one + "/import", admin, "importCells", "Unite sketches, bitmaps and ids with a stream's periods", nil, reflect.TypeFor[client.Import](), replies(s.importCells)},
		{http.MethodGet, one + "/export", reader, "exportCells", "List a stream's periods as HyperLogLogs, a page at a time",
			[]string{"per", "by", "cursor", "id", "where", "from", "to", "last"}, nil, replies(s.exportCells)},
	}
}

func (s *Server) importCells(c *call) (reply client.ImportReply, err error) {
	body, err := c.body(MaxBodyBytes)
	if err != nil {
		return reply, err
	}
	var cells client.Import
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&cells); err != nil {
		return reply, fault.Invalid("cannot read the body: %.300s", err.Error())
	} else if len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		return reply, fault.Invalid("the body has more than one JSON value")
	}
	return s.Streams.Import(c.ctx, c.stream(), cells)
}

func (s *Server) exportCells(c *call) (client.ExportPage, error) {
	return s.Streams.Export(c.ctx, c.stream(), client.ExportQuery{Selection: c.selection(), By: c.query.Get("by"), Per: c.query.Get("per"), Cursor: c.query.Get("cursor")})
}
