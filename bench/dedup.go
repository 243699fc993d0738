//go:build unix

package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/zeebo/xxh3"
)

var dedupWorkloads = []workload{
	{name: "dedup/order", run: (*bench).dedupInOrder},
	{name: "dedup/sort", run: (*bench).dedupSorted},
	{name: "dedup/capped", run: (*bench).dedupCapped},
	{name: "dedup/int64", run: (*bench).dedupInt64},
	{name: "dedup/billion", run: (*bench).dedupBillion, long: true},
}

// digest stands for a file's lines.
type digest struct {
	lines          int
	inOrder, inAny uint64
}

func (d *digest) add(line []byte) {
	d.lines, d.inOrder, d.inAny = d.lines+1, xxh3.HashSeed(line, d.inOrder), d.inAny+xxh3.Hash(line)
}

func digestOf(path string) (d digest, err error) {
	file, err := os.Open(path)
	if err != nil {
		return d, err
	}
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		d.add(lines.Bytes())
	}
	return d, errors.Join(lines.Err(), file.Close())
}

func checkDigest(problem string, isRight func(got digest) bool) func(string) (string, error) {
	return func(out string) (string, error) {
		got, err := digestOf(out)
		if err == nil && !isRight(got) {
			err = fmt.Errorf("wrote %d lines, which %s", got.lines, problem)
		}
		return "", err
	}
}

func hasLines(want int) func(string) (string, error) {
	return checkDigest(fmt.Sprint("should be ", want), func(got digest) bool { return got.lines == want })
}

// uuidChecks returns the file, and checks for its first ids in input order and in any.
func (b *bench) uuidChecks() (file string, inOrder, inAny func(string) (string, error), err error) {
	file, distinct, err := b.uuidFile()
	var want digest
	seen := make([]bool, distinct)
	eachID(b.scaled(20e6), distinct, func(id uint64) {
		if !seen[id] {
			seen[id] = true
			want.add([]byte(uuid(id)))
		}
	})
	return file, checkDigest("are not the first of each, in order", func(got digest) bool { return got == want }),
		checkDigest("are not one of each", func(got digest) bool { return got.lines == want.lines && got.inAny == want.inAny }), err
}

func (b *bench) dedupInOrder() error {
	file, inOrder, inAny, err := b.uuidChecks()
	if err != nil {
		return err
	}
	_, err = b.race("dedup of the UUIDs, input order", b.ours("dedup "+file+" -o out", inOrder),
		duckdb(", unordered", copyOut("SELECT DISTINCT id FROM "+readIDs(file, "VARCHAR")), inAny),
		duckdb(", unordered, as UUID", copyOut("SELECT DISTINCT id FROM "+readIDs(file, "UUID")), inAny),
		contender{"mawk", "mawk", "mawk '!seen[$0]++' " + file + " > out", inOrder},
		lineCount(file))
	return err
}

func (b *bench) dedupSorted() error {
	file, _, inAny, err := b.uuidChecks()
	if err != nil {
		return err
	}
	var ours digest
	_, err = b.race("the same, --sort",
		b.ours("dedup --sort "+file+" -o out", func(out string) (_ string, err error) {
			if ours, err = digestOf(out); err != nil {
				return "", err
			}
			return inAny(out)
		}),
		contender{"sort -u", "sort", "sort -u " + file + " -o out", checkDigest("differ from ours", func(got digest) bool { return got == ours })},
		lineCount(file))
	return err
}

func (b *bench) dedupCapped() error {
	file, inOrder, inAny, err := b.uuidChecks()
	if err != nil {
		return err
	}
	_, err = b.race("the same in input order, --memory 128MB", b.ours("dedup --memory 128MB "+file+" -o out", inOrder),
		contender{"sort -u -S 128M", "sort", "sort -u -S 128M " + file + " -o out", inAny},
		lineCount(file))
	return err
}

func (b *bench) sortInt64(records int) (contender, error) {
	file, err := b.int64File(records)
	return b.ours("dedup --format int64be --sort --memory 256MB "+file+" -o out", isSortedInt64(records/2)), err
}

func (b *bench) dedupInt64() error {
	records := b.scaled(100e6)
	ours, err := b.sortInt64(records)
	if err != nil {
		return err
	}
	peer, err := b.duckdbInt64(records)
	if err != nil {
		return err
	}
	_, err = b.race("100M int64be, half distinct, --sort --memory 256MB", ours, peer)
	return err
}

// duckdbInt64 loads the values into a table beforehand, and finds the smallest memory limit that works.
// DuckDB writes Parquet without compression, which is its nearest to plain integers.
func (b *bench) duckdbInt64(records int) (contender, error) {
	peer := contender{name: "DuckDB", program: "duckdb"}
	if !isInstalled(peer.program) {
		return peer, nil
	}
	text, err := b.file("int64.txt", records, func(w io.Writer) {
		eachID(records, records/2, func(id uint64) { fmt.Fprintln(w, int64(scramble(id, 64))) })
	})
	if err != nil {
		return peer, err
	}
	database := filepath.Join(b.dir, text+".duckdb")
	load := "CREATE TABLE IF NOT EXISTS ids AS SELECT id FROM " + readIDs(filepath.Join(b.dir, text), "BIGINT")
	if output, err := exec.Command("duckdb", database, "-c", load).CombinedOutput(); err != nil {
		return peer, fmt.Errorf("%w: %s", err, output)
	}
	peer.check = func(out string) (string, error) {
		count, err := exec.Command("duckdb", "-csv", "-noheader", "-c", "SELECT count(*) FROM read_parquet('"+out+"')").Output()
		if err == nil && string(count) != fmt.Sprintln(records/2) {
			err = fmt.Errorf("wrote %s values, want %d", count, records/2)
		}
		return "", err
	}
	for limit := 256; limit <= 8192; limit *= 2 {
		peer.name = fmt.Sprintf("DuckDB, from its table, at %d MB", limit)
		peer.command = "duckdb " + quoted(database) + " -c " + quoted(fmt.Sprintf(
			"SET memory_limit='%dMB'; COPY (SELECT DISTINCT id FROM ids ORDER BY id) TO 'out' (FORMAT parquet, COMPRESSION uncompressed)", limit))
		if _, err = b.measure(peer, false); err == nil {
			break
		}
	}
	return peer, err
}

func (b *bench) dedupBillion() error {
	single := *b
	single.runs = 1
	var nanos []float64
	for _, records := range []int{b.scaled(100e6), b.scaled(1e9)} {
		ours, err := b.sortInt64(records)
		if err != nil {
			return err
		}
		results, err := single.race(fmt.Sprintf("%dM int64be, --sort --memory 256MB", records/1e6), ours)
		if err != nil {
			return err
		}
		nanos = append(nanos, float64(results[0].time)/float64(records))
	}
	fmt.Printf("| time for each id | uniques | %.1f ns, then %.1f ns: %.2f× | | | |\n", nanos[0], nanos[1], nanos[1]/nanos[0])
	return nil
}

// isSortedInt64 checks that the values rise, and that they add up to those that were generated.
func isSortedInt64(distinct int) func(string) (string, error) {
	return func(out string) (string, error) {
		file, err := os.Open(out)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }() // only read
		r := bufio.NewReaderSize(file, 1<<20)
		var word [8]byte
		var last int64
		var sum uint64
		for id := range uint64(distinct) {
			if _, err := io.ReadFull(r, word[:]); err != nil {
				return "", err
			}
			value := int64(binary.BigEndian.Uint64(word[:]))
			if id > 0 && value <= last {
				return "", fmt.Errorf("value %d is out of order", id)
			}
			last, sum = value, sum+uint64(value)-scramble(id, 64)
		}
		if _, err := r.ReadByte(); err == nil || sum != 0 {
			return "", errors.New("the values are not those of the input")
		}
		return "", nil
	}
}
