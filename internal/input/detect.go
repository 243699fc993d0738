package input

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/csv"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/lines"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/weblog"
)

// Detection sees this much of a file, whatever the chunk size, and whether or not it is a pipe.
const sampleBytes = 256 << 10

// detector works a file's layout out from its start.
type detector struct {
	options     *Options
	selection   *Selection
	named       []string
	main        *Source // set for a list of ids: the file that it is compared with
	seen        *json.FieldsFound
	sample      []byte // whole lines, as far as there are any
	isUnwrapped bool   // the sample is the arrays from inside a JSON envelope
	warnings    []string
}

// detected is a layout, with the offset of its first record.
type detected struct {
	layout record.Layout
	format Format
	start  int
}

func (d *detector) warn(message string) { d.warnings = append(d.warnings, message) }
func (d *detector) needsFields() bool   { return len(d.named) > 0 || d.selection.Times }
func (d *detector) isList() bool        { return d.main != nil }

// rejects reports whether the id rules refuse a value.
func (d *detector) rejects(value string) bool {
	_, err := d.selection.IDs[0].Rules.Apply([]byte(value), new([]byte))
	return err != nil
}

func (d *detector) detect() (detected, error) {
	format := d.options.Format
	if d.options.Raw {
		return detected{&lines.List{Name: "1", Raw: true}, Lines, 0}, nil
	}
	open := format == Auto && d.options.Delimiter == ""
	log, start := weblog.SniffW3C(d.sample)
	if log != nil && (open && d.options.LogFormat == nil || format == W3C) {
		return detected{weblog.New(log, d.options.TrustProxy), W3C, start}, nil
	} else if format == W3C {
		return detected{}, weblog.ErrNoFieldsLine
	}
	var objects *json.Layout
	isJSON, flowing := json.Sniff(d.sample)
	isJSON, flowing = isJSON || d.isUnwrapped, flowing || d.isUnwrapped
	if isJSON && open || format == JSON {
		objects = json.NewLayout(d.sample, flowing, d.seen)
	}
	if open || format == JSON || format == Access {
		found, err := d.detectLog(objects)
		if err != nil || found.layout != nil {
			return found, err
		}
	}
	if objects != nil {
		return detected{objects, JSON, 0}, nil
	}
	if err := checkText(d.sample); err != nil {
		return detected{}, err
	}
	return d.detectTable()
}

// detectLog returns no layout if the file is not a log. objects is its layout as JSON, if it looks like that.
func (d *detector) detectLog(objects *json.Layout) (detected, error) {
	options := weblog.Options{
		Template: d.options.LogFormat, IsLog: d.options.Format == Access, IsLive: d.options.Live,
		Objects: objects, IsJSON: d.options.Format == JSON, Seen: d.seen,
		Named: d.named, HasOwnID: len(d.selection.IDs) > 0 && len(d.selection.IDs[0].Fields) > 0,
		Trusted: d.options.TrustProxy, Strict: d.options.Strict,
	}
	if d.isList() {
		// A list may be another log from the same server.
		if web, ok := d.main.layout.(*weblog.Log); ok {
			options.Likely = web.Template
		}
	}
	found, err := weblog.Detect(d.sample, options)
	if found.Warning != "" {
		d.warn(found.Warning)
	}
	if found.IsJSON {
		return detected{found.Layout, JSON, 0}, err
	}
	return detected{found.Layout, Access, 0}, err
}

// grid is the sample as one dialect reads it, without its blank rows.
type grid struct {
	csv.Dialect
	rows   [][]string
	ends   []int // of each row in the sample
	broken int   // records with a bad quote
	width  int   // of most rows
	share  float64
}

func readGrid(sample []byte, start int, d csv.Dialect) grid {
	g := grid{Dialect: d}
	widths := map[int]int{}
	for at := start; at < len(sample) && len(g.rows)+g.broken < record.MaxSampleRecords; {
		cells, n, err := d.Split(nil, sample[at:], true)
		at += n
		values := make([]string, len(cells))
		for i, cell := range cells {
			values[i] = string(csv.Value(cell, new(record.Row)))
		}
		if err != nil {
			g.broken++
		} else if filledCells(values) > 0 && !record.IsClientLine(idrule.Trim(sample[at-n:at])) {
			g.rows, g.ends = append(g.rows, values), append(g.ends, at)
			if widths[len(values)]++; cmp.Or(cmp.Compare(widths[len(values)], widths[g.width]), cmp.Compare(len(values), g.width)) > 0 {
				g.width = len(values)
			}
		}
	}
	g.share = float64(widths[g.width]) / float64(max(len(g.rows)+g.broken, 1))
	return g
}

// readList reads the sample as one column of plain lines.
func readList(sample []byte) grid {
	g := grid{width: 1}
	at := 0
	for line := range bytes.Lines(sample) {
		at += len(line)
		if line = idrule.Trim(line); len(line) > 0 && len(g.rows) < record.MaxSampleRecords {
			g.rows, g.ends = append(g.rows, []string{string(line)}), append(g.ends, at)
		}
	}
	return g
}

// detectTable chooses between a list, a delimited table and columns.
func (d *detector) detectTable() (detected, error) {
	format, delimiter, start := d.options.Format, d.options.Delimiter, 0
	if format == Lines {
		return d.asList(), nil
	}
	if first, n := record.FirstLine(d.sample); len(first) < 12 {
		// Excel's way to name the separator.
		hint := bytes.Trim(bytes.TrimSuffix(first, []byte("\r")), `"`)
		if len(hint) == len("sep=;") && bytes.EqualFold(hint[:4], []byte("sep=")) {
			delimiter, start = cmp.Or(delimiter, string(hint[4:])), n
		}
	}
	if format == TSV {
		delimiter = cmp.Or(delimiter, "\t")
	}
	switch {
	case format == Columns:
		return d.asTable(readGrid(d.sample, 0, csv.Dialect{}), 0)
	case delimiter != "":
		return d.asTable(readGrid(d.sample, start, csv.Dialect{Delimiter: []byte(delimiter)}), start)
	}
	if best, ok := d.bestGrid(); ok {
		return d.asTable(best, 0)
	}
	commas := readGrid(d.sample, 0, csv.Dialect{Delimiter: []byte(",")})
	quoted := slices.ContainsFunc(record.SampleLines(d.sample), func(line []byte) bool { return line[0] == '"' })
	if format == CSV || quoted && commas.width == 1 && commas.share == 1 {
		return d.asTable(commas, 0)
	}
	if d.needsFields() && (!d.isList() || d.main.Format == Columns) {
		words := readGrid(d.sample, 0, csv.Dialect{})
		if oneColumn, _ := findNamedRow(readList(d.sample).rows, d.named); oneColumn < 0 && words.width > 1 && !d.takesWholeLines(words) {
			return d.asTable(words, 0)
		}
	}
	return d.asList(), nil
}

// takesWholeLines reports whether the lines are a stream's default id, spaces and all.
func (d *detector) takesWholeLines(words grid) bool {
	row, _ := findNamedRow(words.rows, d.named)
	return row < 0 && slices.Contains(d.named, d.selection.SoleColumn)
}

// bestGrid prefers the delimiter under which a row has the named fields, and then the most regular one.
func (d *detector) bestGrid() (best grid, ok bool) {
	bestNames := 0
	for _, delimiter := range []string{"\t", ",", ";", "|", "\x01"} {
		if !bytes.Contains(d.sample, []byte(delimiter)) {
			continue
		}
		g := readGrid(d.sample, 0, csv.Dialect{Delimiter: []byte(delimiter)})
		row, names := findNamedRow(g.rows, d.named)
		if row < 0 || len(g.rows[row]) < 2 {
			names = 0
		}
		enough := 0.9
		if d.needsFields() && !d.isList() || d.options.Format == CSV {
			enough = 0.5
		}
		first := slices.IndexFunc(g.rows, func(row []string) bool { return len(row) >= max(g.width, 2) })
		titled := first >= 0 && first < maxTitleRows && g.width > 1 && weigh(g.rows[first], nil).named
		if names == 0 && (g.width < 2 || g.share < enough && !titled) {
			continue
		}
		wider := g.width > best.width && best.Delimiter != nil && best.Delimiter[0] != '\t'
		if order := cmp.Or(cmp.Compare(names, bestNames), cmp.Compare(g.share, best.share)); !ok || order > 0 || order == 0 && wider {
			best, bestNames, ok = g, names, true
		}
	}
	return best, ok
}

func (d *detector) asList() detected {
	g := readList(d.sample)
	list := &lines.List{Name: "1"}
	header := -1
	if named, _ := findNamedRow(g.rows, d.named); d.options.Format != Lines || d.options.Header || named >= 0 {
		header = d.findHeader(g)
	}
	if header < 0 {
		return detected{list, Lines, 0}
	}
	list.Name = g.rows[header][0]
	return detected{list, Lines, g.ends[header]}
}

func (d *detector) asTable(g grid, start int) (detected, error) {
	format := CSV
	if g.Delimiter == nil {
		format = Columns
	} else if g.Delimiter[0] == '\t' {
		format = TSV
	}
	if header := d.findHeader(g); header >= 0 {
		names, err := d.nameExtraColumns(g, header)
		return detected{csv.NewTable(g.Dialect, names, true, d.options.Strict), format, g.ends[header]}, err
	}
	return detected{csv.NewTable(g.Dialect, record.Numbered(max(g.width, 1)), false, d.options.Strict), format, start}, nil
}

// isUnderlined reports whether a rule of dashes follows the first row, as a database client prints it.
func (d *detector) isUnderlined(g grid) bool {
	line, _ := record.FirstLine(d.sample[g.ends[0]:])
	return bytes.Contains(line, []byte("---")) && record.IsClientLine(idrule.Trim(line))
}

// findHeader returns the header's row, or -1.
func (d *detector) findHeader(g grid) int {
	var header int
	named, _ := findNamedRow(g.rows, d.named)
	switch {
	case d.options.NoHeader || len(g.rows) == 0:
		return -1
	case d.options.Header, named <= 0 && d.isUnderlined(g):
		header = max(named, 0)
	case g.width > 1 || named >= 0 && len(g.rows[named]) > 1:
		header = d.findTableHeader(g.rows, g.width)
	default:
		header = d.findListHeader(g.rows)
	}
	if header > 0 {
		d.warn(fmt.Sprintf("took line %d as the header, and what stands above it as a title", record.CountLines(d.sample[:g.ends[header]-1])+1))
	}
	return header
}
