package httpapi

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/upload"
)

// A file is read as it arrives, so it may be far larger than other bodies.
const (
	maxFileBytes       = 4 << 30
	maxUploadsInFlight = 32
	uploadTimeout      = time.Hour
)

var uploadParameters = []string{
	"id", "normalize", "null", "where", "format", "delimiter", "encoding", "sheet", "entry", "header", "no_header", "raw", "strict",
	"time", "time_format", "tz", "from", "to", "last", "trust_proxy",
}

var errFileTooLarge = api.Errorf(api.ErrTooLarge, "the file is over the limit of %d GiB; compress it, or add it in parts", maxFileBytes>>30)

func uploads(handle func(c *call, file upload.File) (api.UploadReply, error)) endpoint {
	return replies(func(c *call) (reply api.UploadReply, err error) {
		defer c.server.uploadsInFlight.Add(-1)
		if c.server.uploadsInFlight.Add(1) > maxUploadsInFlight {
			return reply, errBusy
		} else if c.ContentLength > maxFileBytes {
			return reply, errFileTooLarge
		} else if strings.HasPrefix(strings.ToLower(c.Header.Get("Content-Type")), "multipart/") {
			return reply, refusal(http.StatusUnsupportedMediaType, "send the file itself as the body, as curl --data-binary @FILE does, and not a form")
		}
		file := upload.File{Body: fileBody{http.MaxBytesReader(c.w, c.Body, maxFileBytes)}}
		if file.Upload, err = c.upload(); err != nil {
			return reply, err
		}
		if c.Method == http.MethodPost {
			file.Key = c.idempotencyKey()
		}
		deadline, connection := time.Now().Add(uploadTimeout), http.NewResponseController(c.w)
		_, _ = connection.SetReadDeadline(deadline), connection.SetWriteDeadline(deadline.Add(time.Minute)) // a call with no network has none
		var cancel context.CancelFunc
		c.ctx, cancel = context.WithDeadline(c.ctx, deadline)
		defer cancel()
		return handle(c, file)
	})
}

func (c *call) upload() (api.Upload, error) {
	get := c.query.Get
	list := func(name string) (values []string) {
		for _, value := range c.query[name] {
			values = append(values, strings.Split(value, ",")...)
		}
		return values
	}
	u := api.Upload{
		ID: get("id"), Normalize: list("normalize"), Null: c.query["null"], Where: c.query["where"], TrustProxy: list("trust_proxy"),
		Format: get("format"), Delimiter: get("delimiter"), Encoding: get("encoding"), Sheet: get("sheet"), Entries: c.query["entry"], Strict: new(true),
		Time: get("time"), TimeFormat: get("time_format"), TZ: get("tz"), From: get("from"), To: get("to"), Last: get("last"),
	}
	for name, setting := range map[string]*bool{"header": &u.Header, "no_header": &u.NoHeader, "raw": &u.Raw, "strict": u.Strict} {
		if !c.query.Has(name) {
			continue
		}
		value, err := strconv.ParseBool(get(name))
		if *setting = value || get(name) == ""; err != nil && get(name) != "" {
			return u, api.InvalidSetting(name, "%.40q is not true or false", get(name))
		}
	}
	return u, nil
}

// fileBody turns a body's failures into refusals, which no reader can take for the end of the file.
type fileBody struct{ io.Reader }

func (b fileBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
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
