package httpapi

import (
	"net/http"
	"time"
)

func (s *Server) backup(c *call) error {
	c.w.Header().Set("Content-Type", "application/octet-stream")
	c.w.Header().Set("Cache-Control", "no-store")
	out := &download{w: c.w, control: http.NewResponseController(c.w)}
	err := s.Engine.Backup(c.ctx, out)
	if err != nil && out.started {
		// It is too late for a status. Breaking the connection makes any HTTP client see a failure.
		c.isCutOff = true
		_ = out.control.Flush()
		_ = out.control.SetWriteDeadline(time.Now().Add(-time.Second))
	}
	return err
}

// download is a reply that may take any time, so long as its reader keeps up.
type download struct {
	w       http.ResponseWriter
	control *http.ResponseController
	started bool
}

func (d *download) Write(p []byte) (int, error) {
	d.started = true
	_ = d.control.SetWriteDeadline(time.Now().Add(readTimeout)) // if the connection has closed, the write fails too
	return d.w.Write(p)
}
