package deck

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

const (
	maxTags, maxTagBytes = 64, 100
	maxProfiles          = 500_000
	maxErrors            = 100
)

// parseProfiles returns the good ones of a body, and says what is wrong with the others.
func parseProfiles(body []byte) (profiles []api.Profile, reply api.EventsReply, err error) {
	reply.Errors = []api.EventError{}
	line := 0
	take := func(text []byte) error {
		line++
		if len(bytes.TrimSpace(text)) == 0 {
			return nil
		} else if reply.Accepted+reply.Rejected == maxProfiles {
			return api.Errorf(api.ErrTooLarge, "the body has more than %d profiles; send them in smaller batches", maxProfiles)
		}
		p, err := parseProfile(text)
		if err == nil {
			profiles, reply.Accepted = append(profiles, p), reply.Accepted+1
			return nil
		}
		reply.Rejected++
		if len(reply.Errors) < maxErrors {
			reply.Errors = append(reply.Errors, api.EventError{Line: line, Reason: err.Error()})
		}
		return nil
	}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")):
		if err := json.Unmarshal(body, new(json.RawMessage)); err != nil {
			return nil, reply, api.Invalid("cannot read the array, so nothing was changed: %w", err)
		}
		err = jsontext.EachElement(body, take)
	case json.Valid(body):
		err = take(body)
	default:
		for text := range bytes.Lines(body) {
			if err = take(text); err != nil {
				break
			}
		}
	}
	return profiles, reply, err
}

func parseProfile(text []byte) (p api.Profile, err error) {
	var given struct {
		ID       jsontext.ID
		Lat, Lon json.Number
		Tags     jsontext.IDs
	}
	if !utf8.Valid(text) {
		return p, errors.New("it is not UTF-8")
	}
	if err := json.Unmarshal(text, &given); err != nil {
		return p, errors.New(`it is not a profile such as {"id":"u1","lat":52.5,"lon":13.4,"tags":["jazz"]}`)
	}
	id, err := catalog.CheckID("id", given.ID)
	if err != nil {
		return p, err
	}
	p.ID = string(id)
	if p.Lat, err = degrees("lat", given.Lat, 90); err != nil {
		return p, err
	}
	if p.Lon, err = degrees("lon", given.Lon, 180); err != nil {
		return p, err
	}
	if len(given.Tags) > maxTags {
		return p, fmt.Errorf("tags: %d are more than the limit of %d", len(given.Tags), maxTags)
	}
	for _, tag := range given.Tags {
		tag = idrule.Trim(tag)
		if len(tag) > maxTagBytes {
			return p, fmt.Errorf("tags: one has %d bytes, and the limit is %d", len(tag), maxTagBytes)
		} else if len(tag) > 0 {
			p.Tags = append(p.Tags, string(tag))
		}
	}
	return p, nil
}

func degrees(field string, text json.Number, most float64) (float64, error) {
	value, err := text.Float64()
	if text == "" {
		return 0, fmt.Errorf("%s: it is missing", field)
	} else if err != nil || math.Abs(value) > most {
		return 0, fmt.Errorf("%s: %.40s is off the globe; want a number from %v to %v", field, text, -most, most)
	}
	return value, nil
}
