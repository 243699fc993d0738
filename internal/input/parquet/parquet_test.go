package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

func load(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

type setup struct {
	threads, blockBytes int
	limit               int64
}

var roomy = setup{threads: 1, blockBytes: 1 << 20, limit: 4 << 20}

func (s setup) open(t testing.TB, data []byte) (*Table, error) {
	file, err := Open(bytes.NewReader(data), int64(len(data)), s.limit)
	if err != nil {
		return nil, err
	}
	temp := spill.New("")
	t.Cleanup(temp.Close)
	options := ScanOptions{Threads: s.threads, BlockBytes: s.blockBytes, Temp: temp, Explain: func(err error) error { return err }}
	return NewTable(context.Background(), file, options, new(json.FieldsFound)), nil
}

// scan decodes every chunk. It gives up after more rows than any test file has, which a few bytes of runs can hold.
func scan(table *Table, selection Selection, rows record.Rows, visit func(*record.Rows)) error {
	defer table.Close()
	if err := table.Select(selection); err != nil {
		return err
	}
	rows.Values, rows.WantText = make([][][]byte, len(selection.Names)), selection.Text
	for {
		chunk, err := table.NextChunk()
		if errors.Is(err, io.EOF) || chunk.Line > 100_000 {
			return nil
		} else if err != nil {
			return err
		}
		rows.Truncate(0)
		if err := chunk.Decode(&rows, new(record.Row)); err != nil {
			return err
		}
		visit(&rows)
		chunk.Release()
	}
}

func (s setup) toCSV(t testing.TB, data []byte) (string, error) {
	table, err := s.open(t, data)
	if err != nil {
		return "", err
	}
	text := table.Header()
	err = scan(table, Selection{Text: true}, record.Rows{}, func(rows *record.Rows) { text = append(text, bytes.Join(rows.Text, nil)...) })
	return string(text), err
}

func (s setup) rewrite(t testing.TB, data []byte, newWriter func(io.Writer, *Schema) io.WriteCloser) ([]byte, error) {
	table, err := s.open(t, data)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	var failed error
	w := newWriter(&out, table.Schema)
	err = scan(table, Selection{Text: true, Typed: true}, record.Rows{}, func(rows *record.Rows) {
		_, err := w.Write(bytes.Join(rows.Text, nil))
		failed = errors.Join(failed, err)
	})
	err = errors.Join(err, failed, w.Close())
	return out.Bytes(), err
}

func smallWriter(w io.Writer, s *Schema) io.WriteCloser { return NewWriter(w, s, 2<<10) }

// eachWritten visits each file that has a CSV of the same rows.
func eachWritten(t *testing.T, visit func(t *testing.T, data []byte, want string)) {
	paths, _ := filepath.Glob("testdata/*-*.parquet")
	found := 0
	for _, path := range paths {
		name := filepath.Base(path)
		if rows, _, _ := strings.Cut(name, "-"); rows == "orders" || rows == "rare" {
			found++
			t.Run(name, func(t *testing.T) { visit(t, load(t, name), string(load(t, rows+".csv"))) })
		}
	}
	if found != 10 {
		t.Fatalf("found %d files", found)
	}
}

func checkText(t *testing.T, got string, err error, want string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("line %d:\n got %s\nwant %s", i+1, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Fatalf("%d lines, want %d", len(gotLines), len(wantLines))
	}
}

func TestReadsAsTheCSVOfTheSameRows(t *testing.T) {
	eachWritten(t, func(t *testing.T, data []byte, want string) {
		for _, s := range []setup{roomy, {4, 1, 4 << 20}, {3, 2000, 40 << 10}} {
			got, err := s.toCSV(t, data)
			checkText(t, got, err, want)
		}
	})
}

func TestWritersKeepEveryValue(t *testing.T) {
	eachWritten(t, func(t *testing.T, data []byte, want string) {
		text, err := roomy.rewrite(t, data, func(w io.Writer, s *Schema) io.WriteCloser { return NewCSVWriter(w, s) })
		checkText(t, string(text), err, want)
		again, err := roomy.rewrite(t, data, smallWriter)
		if err != nil {
			t.Fatal(err)
		}
		got, err := roomy.toCSV(t, again)
		checkText(t, got, err, want)
	})
}

func TestRareValues(t *testing.T) {
	for name, want := range map[string]string{
		"interval.parquet": "wait,mood\nP1M2DT3.5S,b\n",
		"empty.parquet":    "id\n",
		"floats.parquet":   "id,half\n1,1.5\n2,-2\n9007199254740994,0.25\n3,\n",
	} {
		got, err := roomy.toCSV(t, load(t, name))
		checkText(t, got, err, want)
	}
}

func TestDictionaryValuesComeOnce(t *testing.T) {
	table, err := setup{1, 500, 4 << 20}.open(t, load(t, "orders-pyarrow.parquet"))
	if err != nil {
		t.Fatal(err)
	}
	given, total := map[string]int{}, 0
	selection := Selection{Names: []string{"customer"}, IsPlainID: func(id []byte) bool { return string(id) != "customer-007" }}
	err = scan(table, selection, record.Rows{MayCondense: true}, func(rows *record.Rows) {
		total += rows.Len() + rows.Repeats
		for _, id := range rows.Values[0] {
			given[string(id)]++
		}
	})
	text := string(load(t, "orders.csv"))
	if err != nil || total != 150 || len(given) < 30 {
		t.Fatalf("%d rows, %d values, %v", total, len(given), err)
	}
	for id, times := range given {
		want := 1
		if id == "customer-007" {
			want = strings.Count(text, id)
		}
		if id != "" && times != want {
			t.Errorf("%s came %d times, want %d", id, times, want)
		}
	}
}

// The format lets a list go on from one version 1 page to the next, which old writers did.
func TestListAcrossPages(t *testing.T) {
	var root, element thriftWriter
	root.raw(4, thriftBinary, appendThriftString(nil, "schema"))
	root.int(5, thriftI32, 1)
	element.int(1, thriftI32, int64(typeInt32))
	element.int(3, thriftI32, repeated)
	element.raw(4, thriftBinary, appendThriftString(nil, "list"))
	schema, err := newSchema([]*node{parseNode(newThriftReader(root.end())), parseNode(newThriftReader(element.end()))}, false)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	w := NewWriter(&out, schema, 1<<20)
	c, value := &w.columns[0], uint32(0)
	for _, reps := range [][]uint8{{0, 0, 1}, {1, 1}, {1, 0}, {0}, {1}} {
		c.reps, c.defs, c.openSlots = reps, bytes.Repeat([]byte{1}, len(reps)), len(reps)
		for range reps {
			value++
			c.values = binary.LittleEndian.AppendUint32(c.values, value)
		}
		c.endPage()
	}
	w.groupRows = 4
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	got, err := roomy.toCSV(t, out.Bytes())
	checkText(t, got, err, "list\n[1]\n\"[2,3,4,5,6]\"\n[7]\n\"[8,9]\"\n")
}

func TestMemoryLimit(t *testing.T) {
	data := load(t, "large-pages.parquet")
	want, err := roomy.toCSV(t, data)
	if err != nil || len(want) != 12+2000*404 {
		t.Fatalf("%d bytes, %v", len(want), err)
	}
	_, err = setup{2, 4096, 100 << 10}.toCSV(t, data)
	tooLarge, ok := errors.AsType[*MemoryError](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	// One of the four columns fits in this, so they go through the temporary file.
	got, err := setup{2, 4096, tooLarge.Bytes + 1000}.toCSV(t, data)
	checkText(t, got, err, want)
}

func TestEncrypted(t *testing.T) {
	for _, name := range []string{"encrypted.parquet", "encrypted-column.parquet"} {
		if _, err := roomy.toCSV(t, load(t, name)); !errors.Is(err, errEncrypted) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCutOff(t *testing.T) {
	data := load(t, "rare-duckdb.parquet")
	for size := range data {
		if _, err := roomy.toCSV(t, data[:size]); !errors.Is(err, errCutOff) {
			t.Fatalf("%d bytes: %v", size, err)
		}
	}
}

func TestJoinedFiles(t *testing.T) {
	names := []string{"orders-duckdb.parquet", "orders-polars.parquet", "orders-pyarrow.parquet", "empty.parquet"}
	for _, first := range names {
		for _, second := range names {
			if _, err := roomy.toCSV(t, append(load(t, first), load(t, second)...)); !errors.Is(err, errJoined) {
				t.Errorf("%s and %s: %v", first, second, err)
			}
		}
	}
}

// Where pages have checksums, only the schema can change unnoticed.
func TestDamageIsNoticed(t *testing.T) {
	data := load(t, "orders-pyarrow-pages.parquet")
	want := string(load(t, "orders.csv"))
	footer := len(data) - 8 - int(binary.LittleEndian.Uint32(data[len(data)-8:]))
	table, _ := roomy.open(t, data)
	last := table.nodes[len(table.nodes)-1].raw
	schemaEnd := bytes.LastIndex(data, last) + len(last)
	rng, refused := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		at, changed := rng.IntN(len(data)), bytes.Clone(data)
		changed[at] ^= 1 << rng.IntN(8)
		got, err := roomy.toCSV(t, changed)
		if err != nil {
			refused++
		} else if got != want && (at < footer || at >= schemaEnd) {
			t.Fatalf("a change at %d gave other rows", at)
		}
	}
	if refused < 200 {
		t.Errorf("only %d were refused", refused)
	}
}

func TestRunsRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		highest := uint8(1 + rng.IntN(200))
		var levels []uint8
		for range rng.IntN(700) {
			length := []int{1, 1, 1, 2, 9, 40}[rng.IntN(3+3*int(highest%2))]
			levels = append(levels, bytes.Repeat([]byte{uint8(rng.IntN(int(highest) + 1))}, length)...)
		}
		got := make([]uint8, len(levels))
		if !decodeRuns(got, appendRuns(nil, levels, levelWidth(highest)), levelWidth(highest), uint64(highest)+1) || !slices.Equal(got, levels) {
			t.Fatalf("got %v, want %v", got, levels)
		}
	}
}

func TestHadoopLZ4(t *testing.T) {
	const framed = "\x00\x00\x00\x02\x00\x00\x00\x03\x20ab" + "\x00\x00\x00\x01\x00\x00\x00\x02\x10c"
	for _, packed := range []string{framed, "\x30abc"} {
		got := make([]byte, 3)
		if !new(decompressor).decompress(codecHadoopLZ4, got, []byte(packed)) || string(got) != "abc" {
			t.Errorf("%q gave %q", packed, got)
		}
	}
}

// checkSound fails unless a file is refused with one line, or has the rows that its footer names and can be written again.
func checkSound(t *testing.T, data []byte) {
	s := setup{1, 4096, 256 << 10}
	want, err := s.toCSV(t, data)
	if err != nil {
		if strings.Contains(err.Error(), "\n") {
			t.Fatalf("%q is not one line", err)
		}
		return
	}
	table, _ := s.open(t, data)
	var count int64
	selection := Selection{Names: []string{record.Whole}}
	if err := scan(table, selection, record.Rows{}, func(rows *record.Rows) { count += int64(rows.Len()) }); err != nil || count != table.Rows && count < 100_000 {
		t.Fatalf("%d rows of %d: %v", count, table.Rows, err)
	}
	again, err := s.rewrite(t, data, func(w io.Writer, s *Schema) io.WriteCloser { return NewWriter(w, s, 1<<20) })
	if err != nil {
		t.Fatal(err)
	}
	got, err := roomy.toCSV(t, again)
	checkText(t, got, err, want)
}

// seeds have no compression and no checksums, where they can, so that changes reach the decoders.
var seeds = []string{"plain-v1.parquet", "plain-v2.parquet", "rare-duckdb.parquet", "rare-pyarrow-int96.parquet", "floats.parquet"}

func TestRandomDamage(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, name := range seeds {
		data := load(t, name)
		for range 120 {
			changed := bytes.Clone(data)
			changed[rng.IntN(len(data))] = []byte{0, 1, 2, 0x7f, 0xff, byte(rng.IntN(256))}[rng.IntN(6)]
			checkSound(t, changed)
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, name := range seeds {
		f.Add(load(f, name))
	}
	f.Fuzz(checkSound)
}
