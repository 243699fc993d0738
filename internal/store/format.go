package store

import (
	"context"
	"fmt"
	"strings"
)

// FormatVersion numbers the layout of keys and values that this release writes. A store with a higher one is refused.
const FormatVersion = 2

// Format is what a store records of the layout of its keys and values.
type Format struct {
	Version int
	// From is the older version that some keys may still have, or 0 if no migration is under way.
	From int
}

// Versioned is a store that outlives a release, and so records its format.
type Versioned interface {
	Store
	Format() Format
	// SetFormat records a format for good, unless another process has changed it first. Format then tells
	// which holds. From then on, the store refuses every process that has it open under the earlier format.
	// It must not overlap other calls.
	SetFormat(ctx context.Context, format Format) error
}

const descriptionStart, migratingFrom = "uniques store, format %d,", ", migrating from format "

// Describe returns the line that a store keeps about itself, with its own details in it. Every release reads the version from its start.
func (f Format) Describe(details string) string {
	line := fmt.Sprintf(descriptionStart+" %s", f.Version, details)
	if f.From != 0 {
		line += fmt.Sprint(migratingFrom, f.From)
	}
	return line
}

// ParseDescription undoes [Format.Describe]. It refuses a format that is too new.
func ParseDescription(line string) (f Format, details string, err error) {
	rest, from, isMigrating := strings.Cut(line, migratingFrom)
	_, err = fmt.Sscanf(rest, descriptionStart, &f.Version)
	if err == nil && isMigrating {
		_, err = fmt.Sscan(from, &f.From)
	}
	if err != nil || f.Version < 1 {
		return f, "", fmt.Errorf("the record of its format is damaged: %.100q", line)
	}
	_, details, _ = strings.Cut(rest, fmt.Sprintf(descriptionStart+" ", f.Version))
	return f, details, CheckVersion(f.Version)
}

// CheckVersion refuses the format of a later release.
func CheckVersion(version int) error {
	if version > FormatVersion {
		return fmt.Errorf("it has format %d, and this release reads up to %d; upgrade uniques", version, FormatVersion)
	}
	return nil
}
