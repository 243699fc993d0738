package redisio

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
)

// A check-in bitmap is one user's, and has a bit for each day of a month or a year, as in sign:{user}:{month}.
// That is the other way round from the usual bitmap, which is one period's and has a bit for each user.

// What a bit stands for.
const BitID, BitDay = "id", "day"

// The most bytes that a month's and a year's check-ins take, even where bit 0 is left unused.
const monthBytes, yearBytes = 4, 46

func isYear(label string) bool {
	return len(label) == 4 && strings.Trim(label, "0123456789") == ""
}

// yearField returns the place of {year} in a pattern with no other period, or -1.
func (im *Importer) yearField() int {
	if im.Pattern.Per != "" {
		return -1
	}
	return slices.IndexFunc(im.Pattern.Fields, func(field string) bool { return strings.EqualFold(field, "year") })
}

// IDField returns the field of a check-in pattern that holds the id: the only one, or else the one that ID names.
func (im *Importer) IDField() (string, error) {
	fields := slices.Clone(im.Pattern.Fields)
	year := im.yearField()
	if year >= 0 {
		fields = slices.Delete(fields, year, year+1)
	}
	if im.Pattern.Per != period.Month && year < 0 || len(fields) == 0 {
		return "", errors.New("--bit day wants a pattern with the id, and {month} or {year}, as in 'sign:{user}:{month}'")
	}
	for _, field := range fields {
		if len(fields) == 1 || strings.EqualFold(field, im.ID) {
			return field, nil
		}
	}
	return "", fmt.Errorf("--bit day needs --id, to say which of %q is the id", fields)
}

// Fields returns the fields of the dimension that the keys go to.
func (im *Importer) Fields() []string {
	if im.Bit != BitDay {
		return im.Pattern.Fields
	}
	id, _ := im.IDField() // the caller has checked it
	var fields []string
	for i, field := range im.Pattern.Fields {
		if field != id && i != im.yearField() {
			fields = append(fields, field)
		}
	}
	return fields
}

// placeCheckIns gives a key its year, if it has one, and leaves as its values the id and then those of Fields.
func (im *Importer) placeCheckIns(key *sourceKey) error {
	id, err := im.IDField()
	if err != nil {
		return err
	}
	values := [][]byte{nil}
	for i, field := range im.Pattern.Fields {
		switch {
		case field == id:
			values[0] = key.values[i]
		case i == im.yearField():
			key.period = string(key.values[i])
		default:
			values = append(values, key.values[i])
		}
	}
	key.values = values
	if im.yearField() >= 0 && !isYear(key.period) {
		return fmt.Errorf("%.40q is not a year", key.period)
	}
	if len(values[0]) == 0 {
		return errors.New("its id is empty")
	}
	return nil
}

// looksLikeCheckIns reports whether keys are all bitmaps that are too short for more than the days of a period.
// Such short ones may read as digits or text by chance.
func looksLikeCheckIns(keys []*sourceKey, mostBytes int64) bool {
	bitmaps, short := 0, 0
	for _, key := range keys {
		if key.isString() && key.size > mostBytes {
			return false
		}
		if key.isString() {
			short++
		}
		if key.kind == Bitmap {
			bitmaps++
		}
	}
	return bitmaps > 0 && 2*short > len(keys)
}

func (im *Importer) noticeCheckIns() error {
	hasID := len(im.Pattern.Fields) > 0 || im.Pattern.HasWildcard()
	if im.Bit != "" || im.Type != "" && im.Type != Bitmap || !hasID {
		return nil
	}
	if im.Pattern.Per == period.Month && looksLikeCheckIns(im.keys, monthBytes) || im.yearField() >= 0 && looksLikeCheckIns(im.keys, yearBytes) {
		return errors.New("these bitmaps are so short that they seem to be check-ins, with a key for each user and a bit for each day; " +
			"give --bit day to read them so, or --bit id if each bit is a user")
	}
	return nil
}

// takeCheckIns adds a key's id to the cell of each day whose bit is set.
func (im *Importer) takeCheckIns(key *sourceKey, bitmap string) {
	first, _ := time.Parse("2006-01"[:len(key.period)], key.period) // it has been checked
	end := first.AddDate(0, 1, 0)
	if isYear(key.period) {
		end = first.AddDate(1, 0, 0)
	}
	if key.size > yearBytes {
		im.skip(key.name, "it is too long to have a bit for each day")
		return
	}
	var days []string
	for bit := range 8 * len(bitmap) {
		if bitmap[bit/8]&(0x80>>(bit%8)) == 0 {
			continue
		}
		day := first.AddDate(0, 0, bit+im.FirstDay-1)
		if day.Before(first) || !day.Before(end) {
			im.skip(key.name, fmt.Sprintf("bit %d is no day of %s; --first-day is 1 where bit 0 is the first day, and 0 where bit 1 is", bit, key.period))
			return
		}
		im.firstBits[min(bit, 2)]++
		days = append(days, day.Format(time.DateOnly))
	}
	for _, day := range days {
		if im.within.takes(day, false) {
			cell := im.sharedCell(key, api.Cell{Period: day, Values: key.values[1:]})
			cell.IDs = append(cell.IDs, key.values[0])
			im.ids, im.bytes = im.ids+1, im.bytes+len(key.values[0])
		}
	}
}

// warnOfUnusedFirstBit notices an application that sets bit 1 on the first day, which would put each check-in a day late.
func (im *Importer) warnOfUnusedFirstBit() {
	const unlikely = 5
	if im.FirstDay == 1 && im.firstBits[0] == 0 && im.firstBits[1] >= unlikely {
		im.Warn("no key has bit 0 set, though many have bit 1; if the application sets bit 1 on the first day, every day here is one late: import to a new stream with --first-day 0")
	}
}
