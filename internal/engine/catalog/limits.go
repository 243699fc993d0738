package catalog

import (
	"unicode/utf8"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// MaxIDBytes bounds a subject, an item, and an id in a deck or a list.
const MaxIDBytes = 1 << 10

// CheckID returns an id with no space around it. An error names the field that it came from.
func CheckID(field string, id []byte) ([]byte, error) {
	id = idrule.Trim(id)
	if len(id) == 0 || len(id) > MaxIDBytes {
		return nil, api.InvalidSetting(field, "an id has 1 to %d bytes, not %d", MaxIDBytes, len(id))
	}
	if !utf8.Valid(id) { // a reply could not tell it from others
		return nil, api.InvalidSetting(field, "the id %+.40q is not UTF-8", id)
	}
	return id, nil
}

// CheckLimit returns a request's limit, or the usual one if it has none.
func CheckLimit(limit *int, usual, most int) (int, error) {
	if limit == nil {
		return usual, nil
	}
	if *limit < 1 || *limit > most {
		return 0, api.InvalidSetting("limit", "%d is not from 1 to %d", *limit, most)
	}
	return *limit, nil
}
