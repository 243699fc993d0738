package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
)

// body reads and unzips the request's body. It charges the budget as the bytes
// come, so a length that is only claimed holds little.
func (c *call) body(limit int) ([]byte, error) {
	c.freeSlots()
	body, err := c.readBody(limit)
	if err != nil {
		return nil, err
	}
	return body, c.takeSlots()
}

func (c *call) readBody(limit int) ([]byte, error) {
	tooLarge := func() error {
		return api.Errorf(api.ErrTooLarge, "the body is over the limit of %d MiB; send less at a time", limit>>20)
	}
	if c.ContentLength > int64(limit) {
		return nil, tooLarge()
	}
	r, size := io.Reader(http.MaxBytesReader(c.w, c.Body, int64(limit))), 16<<10
	most := limit + 1 // with room to find the end
	var err error
	switch encoding := strings.ToLower(c.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
		if c.ContentLength >= 0 {
			most = int(c.ContentLength) + 1
			size = min(most, 64<<10)
		}
	case "gzip", "x-gzip":
		r, err = gzip.NewReader(r)
	default:
		return nil, refusal(http.StatusUnsupportedMediaType, "the Content-Encoding must be gzip, or absent")
	}
	var body []byte
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	for err == nil {
		if len(body) == cap(body) {
			if err := inflight.Charge(c.ctx, size-cap(body)); err != nil {
				return nil, err
			}
			body = append(make([]byte, 0, size), body...)
			size = min(8*size, most)
		}
		var n int
		n, err = r.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
		if len(body) > limit {
			return nil, tooLarge()
		}
	}
	switch _, overLimit := errors.AsType[*http.MaxBytesError](err); {
	case overLimit:
		return nil, tooLarge()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refusal(http.StatusRequestTimeout, "the body took too long to arrive; nothing was changed")
	case !errors.Is(err, io.EOF):
		return nil, refusal(http.StatusBadRequest, "the body is damaged or cut off, so nothing was changed: "+err.Error())
	}
	return body, nil
}

// decode reads a JSON body, in which an unknown key is an error. No body is an empty object.
func decode[Body any](c *call, maxBytes int) (decoded Body, receipt engine.Receipt, err error) {
	body, err := c.body(maxBytes)
	if err == nil {
		err = c.chargeValues(body, maxBytes)
	}
	if err == nil {
		decoded, err = parse[Body](body)
	}
	return decoded, c.receipt(body), err
}

// chargeValues charges for what decoding a body makes, which for tiny values is many times their text. The
// elements of a small body may be sets or other large structs; those of a large one are ids, or objects.
func (c *call) chargeValues(body []byte, maxBytes int) error {
	const idBytes, structBytes = 48, 400
	valueBytes := structBytes
	if maxBytes > maxJSONBytes {
		valueBytes = idBytes
	}
	return inflight.Charge(c.ctx, 2*len(body)+bytes.Count(body, []byte(","))*valueBytes+bytes.Count(body, []byte("{"))*structBytes)
}

func parse[Body any](body []byte) (decoded Body, err error) {
	if len(bytes.TrimSpace(body)) == 0 {
		return decoded, nil
	}
	if !utf8.Valid(body) {
		return decoded, api.Invalid("the body is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&decoded)
	if refused, ok := errors.AsType[*api.Error](err); ok { // from a type that decodes itself
		return decoded, refused
	}
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return decoded, api.Invalid("cannot read the body: %s must be %s, not a JSON %.40s", nameOfField(wrongType.Field), nameOfType(wrongType.Type), wrongType.Value)
	} else if err != nil {
		return decoded, api.Invalid("cannot read the body: %.300s; /openapi.json describes it", strings.TrimPrefix(err.Error(), "json: "))
	}
	if len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		return decoded, api.Invalid("the body has more than one JSON value")
	}
	return decoded, nil
}

// nameOfField leaves out the path before it, which has the names of embedded Go types.
func nameOfField(path string) string {
	if path == "" {
		return "it"
	}
	return strconv.Quote(path[strings.LastIndex(path, ".")+1:])
}

func nameOfType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return "a string in base64"
		}
		return "an array"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	}
	return "an object"
}
