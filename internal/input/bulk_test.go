package input

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/input/csv"
	"github.com/uniques-dev/uniques/internal/input/lines"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// readRecords describes each record of the text, reading in bulk where it is told to and can.
func readRecords(t *testing.T, layout record.Layout, names []string, text []byte, inBulk bool) (records []string, bulkRecords int) {
	newParser, err := layout.Bind(names)
	if err != nil {
		t.Fatal(err)
	}
	p, r := newParser(), record.Row{Values: make([][]byte, len(names))}
	rows := record.Rows{Values: make([][][]byte, len(names)), WantText: true}
	for at := 0; at < len(text); {
		if inBulk {
			rows.Truncate(0)
			n := p.(record.BulkParser).ParseMany(text[at:], &rows, &r)
			for i, start := range rows.Starts {
				for slot := range names {
					r.Values[slot] = rows.Values[slot][i]
				}
				records = append(records, fmt.Sprintf("%d %q %q ", at+int(start), rows.Text[i], r.Values))
			}
			at, bulkRecords = at+n, bulkRecords+rows.Len()
		}
		if at == len(text) {
			break
		}
		r.Remark = ""
		n, err := p.Parse(text[at:], &r)
		if err == nil {
			records = append(records, fmt.Sprintf("%d %q %q %s", at, text[at:at+n], r.Values, r.Remark))
		} else if !errors.Is(err, record.ErrNoRecord) {
			records = append(records, fmt.Sprintf("%d %v", at, err))
		}
		at += n
	}
	return records, bulkRecords
}

func TestBulkReadsTablesAndListsAsParseDoes(t *testing.T) {
	plain := []string{"u1", "12345678", "a b", "北京", `"q"`, `"a,b"`, `"say ""hi"""`, "", strings.Repeat("long", 20)}
	odd := []string{
		`""`, " x ", `" y "`, "\"two\nlines\"", "\"1,2,3\n4,5,6\"", `5" disk`, `"open`, `"a"b`, ` "a"`, `"a" `, "\"a\"\r", "\r", "\x00",
		"a", "b", "c", "Total", `"total:"`, "合计", `="007"`, `"=""007"""`, `"a \"b\""`, `"a \", b"`, "(4 rows)", "---", "\u00a0", "\ufeffa",
		`"` + strings.Repeat("x", 20000) + `"`,
	}
	random := rand.New(rand.NewPCG(3, 4))
	var all, inBulk int
	for round := range 150 {
		width, delimiter, ending := 1+round%3, []string{",", "\t"}[round/3%2], []string{"\n", "\r\n"}[round/6%2]
		oddShare := []float64{0, 0.01, 0.2}[round/12%3]
		var text []byte
		for range 100 + round%7/6*2000 {
			cells := make([]string, width)
			if random.Float64() < oddShare {
				cells = make([]string, random.IntN(5))
			}
			for i := range cells {
				cells[i] = plain[random.IntN(len(plain))]
				if random.Float64() < oddShare {
					cells[i] = odd[random.IntN(len(odd)-min(round%5, 1))]
				}
			}
			if random.Float64() < oddShare/4 {
				cells = []string{"a", "b", "c"}[:width]
			}
			text = append(text, strings.Join(cells, delimiter)+ending...)
		}
		names := []string{"a", "b", "c"}[:width]
		table := csv.NewTable(csv.Dialect{Delimiter: []byte(delimiter)}, names, true, false)
		var layout record.Layout = table
		wanted := [][]string{{names[width-1]}, {record.Whole}, {names[width/2], "a"}}[random.IntN(3)]
		if width == 1 && random.IntN(2) == 0 {
			layout, wanted = &lines.List{Name: "a"}, wanted[:1]
		}
		want, _ := readRecords(t, layout, wanted, text, false)
		got, n := readRecords(t, layout, wanted, text, true)
		all, inBulk = all+len(want), inBulk+n

		// Chunks must end where records do.
		var chunked int
		for rest := text; len(rest) > 0; {
			n, _, _ := layout.Cut(record.Chunk{Data: rest}, min(1+random.IntN(len(text)/2), len(rest)), true)
			records, _ := readRecords(t, layout, wanted, rest[:n], false)
			rest, chunked = rest[n:], chunked+len(records)
		}
		if !slices.Equal(got, want) || chunked != len(want) {
			for i := range min(len(got), len(want)) {
				if got[i] != want[i] {
					t.Fatalf("round %d: got %.300s, want %.300s", round, got[i], want[i])
				}
			}
			t.Fatalf("round %d: %d records in bulk and %d in chunks, want %d", round, len(got), chunked, len(want))
		}
	}
	if inBulk < all*3/4 {
		t.Errorf("only %d of %d records were read in bulk", inBulk, all)
	}
}
