package input

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/weblog"
)

// When a count names no id, each file has a default: a web log's client, and otherwise the whole
// record. That is seldom what was meant if the records have fields, and never if the files' defaults differ.

// idKind is the sort of thing that a file's default ids are, in words for a message.
type idKind string

const (
	kindClients idKind = "client addresses, as a web log"
	kindLines   idKind = "whole lines"
	kindRows    idKind = "whole rows of a table"
	kindObjects idKind = "whole JSON records"
)

// defaultIDs is the kind of id that the files so far have given, and the first file to give it.
type defaultIDs struct {
	kind idKind
	file string
	// addresses means that the ids are whole lines, but each an address, and so go with a web log's.
	addresses bool
}

const logFormatAdvice = "describe its lines with --log-format, as in its server's configuration"

// checkDefaultID warns where whole records are the ids although they have fields, and
// refuses a file whose default ids are of another kind than those of the files before it.
func (r *Reader) checkDefaultID(s *Source, sample []byte) error {
	takesDefault := r.selection.ClientByDefault && len(r.selection.IDs[0].Fields) == 0
	isEmptyText := sample != nil && len(idrule.Trim(sample)) <= len("[]")
	if !takesDefault || r.main != nil || r.options.Raw || r.options.Format == Lines || isEmptyText {
		return nil
	}
	own, known := defaultIDsOf(s, sample), &r.defaultIDs
	switch {
	case known.kind == "" || known.addresses && own.kind == kindClients:
		*known = own
	case own.kind == known.kind:
		known.addresses = known.addresses && own.addresses
	case !own.addresses || known.kind != kindClients:
		return fmt.Errorf("it would give %s, but %s gives %s, and one count cannot mix these kinds of id; leave one out, or name a field that both have with --id",
			own.kind, known.file, known.kind)
	}
	if warning := wholeRecordWarning(s, sample); warning != "" {
		r.warn(s, warning)
	}
	return nil
}

func defaultIDsOf(s *Source, sample []byte) defaultIDs {
	ids := defaultIDs{kind: kindLines, file: s.Name}
	switch {
	case s.IsWebLog():
		ids.kind = kindClients
	case s.HasFields() && s.Format == JSON:
		ids.kind = kindObjects
	case s.HasFields() && (len(s.Header) > 0 || sample == nil):
		ids.kind = kindRows // with no header, a table may be a list whose lines have commas
	case len(sample) > 0:
		lines := record.SampleLines(sample)
		ids.addresses = !slices.ContainsFunc(lines[:min(len(lines), 20)], func(line []byte) bool {
			_, isAddress := idrule.ParseIP(line)
			return !isAddress
		})
	}
	return ids
}

// wholeRecordWarning returns "" if the file's records are single values, or its ids are clients.
func wholeRecordWarning(s *Source, sample []byte) string {
	const start = "took each whole line as an id, although "
	if s.IsWebLog() {
		return ""
	}
	fields := s.layout.Fields()
	isNamed := len(fields) > 1 && record.ColumnNumber(fields[0]) < 0
	if isNamed {
		warning := fmt.Sprintf("took each whole record as an id; to count one field, name it with --id: the fields are %.300s", strings.Join(fields, ", "))
		if weblog.HasRequests(sample) {
			warning += "; if it is a web log, " + logFormatAdvice
		}
		return warning
	}
	keys := weblog.PairKeys(sample)
	switch {
	case keys != nil:
		return fmt.Sprintf(start+"the lines have fields; name one with --id, or "+logFormatAdvice+": the fields are %.300s", strings.Join(keys, ", "))
	case weblog.ResemblesLog(sample):
		return start + "this looks like a log; " + logFormatAdvice + ", or name a column by its number with --id"
	case len(fields) > 1 || hasColumns(sample):
		return start + "the lines have columns; name one by its number with --id, or pass --format lines"
	}
	return ""
}

// hasColumns reports whether the lines all have as many words, three or more, of which some but not all
// are data. That leaves out lists of names and of phone numbers.
func hasColumns(sample []byte) bool {
	lines := record.SampleLines(sample)
	if len(lines) < 3 {
		return false
	}
	last := strings.Fields(string(lines[len(lines)-1]))
	isData := func(word string) bool { return lookOf(word) == lookData }
	if len(last) < 3 || !slices.ContainsFunc(last, isData) || !slices.ContainsFunc(last, func(word string) bool { return !isData(word) }) {
		return false
	}
	return !slices.ContainsFunc(lines, func(line []byte) bool { return len(strings.Fields(string(line))) != len(last) })
}

// withLogAdvice adds to the error for a missing field or time, where the likely cause is a log in an unknown format.
func withLogAdvice(err error, s *Source, sample []byte) error {
	isUnnamed := len(s.Header) == 0 || weblog.HasRequests(s.Header)
	if s.IsWebLog() || !isUnnamed || !weblog.HasRequests(sample) && (s.Format == JSON || !weblog.ResemblesLog(sample)) {
		return err
	}
	return fmt.Errorf("%w; if this is a log, %s", err, logFormatAdvice)
}
