// Package input turns the bytes of files into records.
//
// It detects compression, encoding, format, separator, header and time field
// from the start of each file. It then cuts the rest into chunks that end on a
// record boundary, which workers parse into batches without allocating for each
// record. Everything that reads users' data comes through here, so a file means
// the same everywhere.
package input

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/weblog"
	"github.com/uniques-dev/uniques/internal/memory/spill"
	"github.com/uniques-dev/uniques/internal/period"
)

// Format is the way that a file holds its records. The empty format is detected.
type Format string

// The formats.
const (
	Auto    Format = ""
	Lines   Format = "lines"
	CSV     Format = "csv"
	TSV     Format = "tsv"
	Columns Format = "columns"
	JSON    Format = "json"
	Access  Format = "access"
	W3C     Format = "w3c"
	XLSX    Format = "xlsx"
	Parquet Format = "parquet"
	HLL     Format = "hll"
	Int64BE Format = "int64be"
	Int64LE Format = "int64le"
)

// FormatNames lists what [ParseFormat] reads.
var FormatNames = []string{"auto", "lines", "csv", "tsv", "columns", "json", "access", "w3c", "xlsx", "parquet", "hll", "int64be", "int64le"}

// ParseFormat reads the name of a format.
func ParseFormat(name string) (Format, error) {
	switch name = strings.ToLower(name); {
	case name == "auto" || name == "":
		return Auto, nil
	case name == "jsonl" || name == "ndjson":
		return JSON, nil
	case slices.Contains(FormatNames, name):
		return Format(name), nil
	}
	return Auto, fmt.Errorf("unknown format %q: want one of %s", name, strings.Join(FormatNames, ", "))
}

// IsInt64 reports whether the format is a file of 8-byte integers.
func (f Format) IsInt64() bool { return f == Int64BE || f == Int64LE }

// Options says how to read. What is left empty is detected.
type Options struct {
	Format    Format
	Delimiter string
	Header    bool // the first row is a header
	NoHeader  bool // the first row is data
	Encoding  string
	Sheet     string
	Records   string   // the path of the array in a JSON document that holds the records
	Entries   []string // patterns that choose among the files of an archive
	Raw       bool     // lines are compared byte for byte
	Strict    bool     // the first unreadable record is a failure
	Null      []string // values that mean no id

	TimeFields []string // several are joined with a space
	TimeLayout string
	Zone       *time.Location // of times that carry none; nil is UTC
	TrustProxy []netip.Prefix
	LogFormat  *weblog.Template // the lines of a web log, as its server is told to write them

	// Live hands records on as soon as a pipe pauses, without waiting for a full chunk.
	Live bool
	// Notify is told of the first warnings as they arise, for input that may never end. They are in the summary too.
	Notify func(warning string)

	Threads    int
	ChunkBytes int
	// RecordBytes is the length of the long records that fit in memory at once. 0 is any number of the longest.
	RecordBytes int
	CodecBytes  int64       // for decompressors: their windows, and what they make ahead of its turn
	Temp        *spill.File // for zips, workbooks and look-ahead on pipes
	// Progress is told of each number of bytes read from an input, from any goroutine.
	Progress func(bytes int)
}

// ID names the fields that make up an id. With none, it is the whole record.
type ID struct {
	Fields []string
	Rules  idrule.Rules
}

// Selection says what to take from each record.
type Selection struct {
	IDs []ID
	// ClientByDefault makes "ip" the id of a web log where no field is named.
	ClientByDefault bool
	Groups          [][]string // each is composed into one value, see [Split]
	Where           []Filter
	// Times asks for each record's time, and drops those outside Span.
	Times bool
	Span  period.Span
	// Text asks for each record's bytes, in the shape of the first file's.
	Text bool
	// Ints accepts the values of an int64 file as numbers, in place of ids and text.
	Ints bool
	// Typed asks for the text of a Parquet file's rows in a form that keeps their types, see [Source.NewTypedWriter].
	Typed bool
	// Condense says that it only matters which ids there are, and how many records. A batch may
	// then leave out an id that another has, and with Ints have some ids as numbers beside the others.
	Condense  bool
	deferText bool // see [Reader.DeferText]

	// These are for streams, whose fields are named before any file is seen.
	MaxValueBytes int    // a longer id or value makes its record unreadable; 0 is no limit
	FalseIsNoID   bool   // JSON's false is as null is, in an id of one field
	SoleColumn    string // a name that stands for the column of a file with just one
	TimeHint      string // the time field, in a file that has it
	TimeOptional  bool   // a file with no time field gives batches with no times
}

// namedFields lists the fields that the user has named.
func namedFields(options *Options, selection *Selection) []string {
	var names []string
	for _, id := range selection.IDs {
		names = append(names, id.Fields...)
	}
	names = append(names, slices.Concat(selection.Groups...)...)
	for _, filter := range selection.Where {
		names = append(names, filter.Field)
	}
	if selection.Times {
		names = append(names, options.TimeFields...)
	}
	return names
}
