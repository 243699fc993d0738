package httpapi

import (
	"net/http"
	"reflect"

	"github.com/uniques-dev/uniques/api"
)

func (s *Server) importRoutes() []route {
	const one = "/v1/streams/{name}"
	return []route{
		{http.MethodPost, one + "/import", admin, "importCells", "Unite sketches, bitmaps and ids with a stream's periods", nil, reflect.TypeFor[api.Import](), replies(s.importCells)},
		{http.MethodGet, one + "/export", reader, "exportCells", "List a stream's periods as HyperLogLogs, a page at a time",
			selecting("per", "by", "cursor"), nil, replies(s.exportCells)},
	}
}

func (s *Server) importCells(c *call) (reply api.ImportReply, err error) {
	body, err := c.body(MaxBodyBytes)
	if err != nil {
		return reply, err
	}
	cells, err := parse[api.Import](body)
	if err != nil {
		return reply, err
	}
	return s.Streams.Import(c.ctx, c.name(), cells)
}

func (s *Server) exportCells(c *call) (api.ExportPage, error) {
	return s.Streams.Export(c.ctx, c.name(), api.ExportQuery{Selection: c.selection(), By: c.query.Get("by"), Per: c.query.Get("per"), Cursor: c.query.Get("cursor")})
}
