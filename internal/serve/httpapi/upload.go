package httpapi

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
)

// A file is read as it arrives, so it may be far larger than other bodies.
const (
	maxFileBytes       = 4 << 30
	maxUploadsInFlight = 32
	uploadTimeout      = time.Hour
)

var errFileTooLarge = api.Errorf(api.ErrTooLarge, "the file is over the limit of %d GiB; compress it, or add it in parts", maxFileBytes>>30)

// uploads is for an operation whose body is a file, with parameters that say how to read it.
func uploads[Query any](do func(ctx context.Context, name, key string, body io.Reader, q Query) (api.UploadReply, error)) endpoint {
	return takes[file](queries(func(c *call, q Query) (reply api.UploadReply, err error) {
		inFlight := c.server.uploadsInFlight.Add(1)
		defer c.server.uploadsInFlight.Add(-1)
		switch {
		case inFlight > maxUploadsInFlight:
			return reply, errBusy
		case c.ContentLength > maxFileBytes:
			return reply, errFileTooLarge
		case strings.HasPrefix(strings.ToLower(c.Header.Get("Content-Type")), "multipart/"):
			return reply, refusal(http.StatusUnsupportedMediaType, "send the file itself as the body, as curl --data-binary @FILE does, and not a form")
		}
		deadline, connection := time.Now().Add(uploadTimeout), http.NewResponseController(c.w)
		// These fail only on a connection that has closed, which reading it will show.
		_ = connection.SetReadDeadline(deadline)
		_ = connection.SetWriteDeadline(deadline.Add(time.Minute))
		ctx, cancel := context.WithDeadline(c.ctx, deadline)
		defer cancel()
		return do(ctx, c.name(), c.idempotencyKey(), &fileBody{ctx: ctx, Reader: http.MaxBytesReader(c.w, c.Body, maxFileBytes)}, q)
	}))
}

func (s *Server) putList(ctx context.Context, name, _ string, body io.Reader, u api.Upload) (api.UploadReply, error) {
	return s.Engine.PutList(ctx, name, body, u)
}

func (s *Server) addSends(ctx context.Context, channel, key string, body io.Reader, u api.SendsUpload) (api.UploadReply, error) {
	return s.Engine.AddSends(ctx, channel, key, u.Date, body, u.Upload)
}

// fileBody turns a body's failures into refusals, which no reader can take for the end of the file.
// It also charges for the reader's buffers, which fill as the bytes come.
type fileBody struct {
	io.Reader
	ctx  context.Context
	read int
}

func (b *fileBody) Read(p []byte) (int, error) {
	const maxReaderBytes, maxGrowth = 48 << 20, 32
	n, err := b.Reader.Read(p)
	b.read = min(b.read+n, maxReaderBytes/maxGrowth)
	if err := inflight.Peak(b.ctx, b.read*maxGrowth); err != nil {
		return 0, err
	}
	switch _, overLimit := errors.AsType[*http.MaxBytesError](err); {
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	case overLimit:
		return n, errFileTooLarge
	case errors.Is(err, os.ErrDeadlineExceeded):
		return n, refusal(http.StatusRequestTimeout, "the file took over an hour to arrive; nothing was changed")
	}
	return n, refusal(http.StatusBadRequest, "the file was cut off, so nothing was changed: "+err.Error())
}
