package period

import (
	"archive/zip"
	_ "embed"
	"fmt"
	"io/fs"
	"strings"
	"time"
)

// zoneinfo is the IANA time zone database (public domain), as Go ships it.
// Importing time/tzdata would not do: it prefers the machine's own files, so two
// machines could disagree on where a day ends.
//
//go:generate cp $GOROOT/lib/time/zoneinfo.zip zoneinfo.zip
//go:embed zoneinfo.zip
var zoneinfo string

// LoadZone returns an IANA zone, named in any letter case, or a fixed offset
// such as "+08:00". The empty name is UTC.
func LoadZone(name string) (*time.Location, error) {
	if name == "" || strings.EqualFold(name, "UTC") {
		return time.UTC, nil
	}
	if t, err := time.ParseInLocation("-07:00", name, time.UTC); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset), nil
	}
	archive, err := zip.NewReader(strings.NewReader(zoneinfo), int64(len(zoneinfo)))
	if err != nil {
		return nil, fmt.Errorf("read the built-in zones: %w", err)
	}
	for _, file := range archive.File {
		if strings.EqualFold(file.Name, name) {
			data, err := fs.ReadFile(archive, file.Name)
			if err != nil {
				return nil, fmt.Errorf("read the built-in zone %s: %w", file.Name, err)
			}
			return time.LoadLocationFromTZData(file.Name, data)
		}
	}
	return nil, fmt.Errorf("unknown time zone %q: want an IANA name such as Europe/Berlin, or an offset such as +08:00", name)
}

// Instant returns the first moment at which the zone's clocks show wall or later.
// A wall time is a local date and time, counted in seconds as if it were UTC.
// So a repeated time means its first pass, and a skipped one the end of the gap.
func Instant(zone *time.Location, wall int64) int64 {
	before, after := offsetAt(zone, wall-DaySeconds), offsetAt(zone, wall+DaySeconds)
	switch {
	case offsetAt(zone, wall-before) == before:
		return wall - before
	case offsetAt(zone, wall-after) == after:
		return wall - after
	default:
		return offsetChange(zone, wall-after, wall-before)
	}
}

func offsetAt(zone *time.Location, t int64) int64 {
	_, offset := time.Unix(t, 0).In(zone).Zone()
	return int64(offset)
}

// offsetChange returns the moment in (from, to] at which the offset stops being that of from.
func offsetChange(zone *time.Location, from, to int64) int64 {
	offset := offsetAt(zone, from)
	for to-from > 1 {
		if middle := from + (to-from)/2; offsetAt(zone, middle) == offset {
			from = middle
		} else {
			to = middle
		}
	}
	return to
}
