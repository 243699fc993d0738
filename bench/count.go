//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

var countWorkloads = []workload{
	countList("count/uuids", "20M UUIDs", (*bench).uuidFile, idTypes{"UUID", "UUID", ""}),
	countList("count/ints", "20M integers", (*bench).intFile, idTypes{"BIGINT", "UInt64", "Int64"}),
	countList("count/emails", "10M e-mail addresses", (*bench).emailFile, idTypes{}),
	{name: "count/approx", run: (*bench).countApprox},
	{name: "count/log", run: (*bench).countLog},
	{name: "count/json", run: (*bench).countJSON},
	{name: "count/start", run: (*bench).countTinyFile},
}

func readIDs(file, columnType string) string {
	return fmt.Sprintf("read_csv('%s', header=false, auto_detect=false, columns={'id':'%s'})", file, columnType)
}

// idTypes is each peer's own type for a kind of id, where it has one besides text.
type idTypes struct{ duckdb, clickhouse, polars string }

// countList gives each peer the ids both as text and in its own type.
func countList(name, work string, generate func(b *bench) (string, int, error), own idTypes) workload {
	return workload{name: name, run: func(b *bench) error {
		file, distinct, err := generate(b)
		if err != nil {
			return err
		}
		right := isNumber(distinct, 0)
		all := []contender{b.ours("count "+file+" > out", right)}
		for _, types := range []idTypes{{"VARCHAR", "String", "String"}, own} {
			if types.duckdb != "" {
				all = append(all, duckdb(", as "+types.duckdb, copyOut("SELECT count(DISTINCT id) FROM "+readIDs(file, types.duckdb)), right),
					clickhouse(", as "+types.clickhouse, fmt.Sprintf("SELECT uniqExact(id) FROM file('%s', 'TSV', 'id %s')", file, types.clickhouse), "TSV", right))
			}
			if types.polars != "" {
				frame := fmt.Sprintf("pl.scan_csv('%s', has_header=False, schema={'id': pl.%s}).select(pl.col('id').n_unique())", file, types.polars)
				all = append(all, polars(", as "+types.polars, frame, "csv", right)...)
			}
		}
		_, err = b.race(work, append(all,
			contender{"sort -u", "sort", "sort -u " + file + " -o out", hasLines(distinct)},
			contender{"mawk", "mawk", "mawk '!seen[$0]++ { n++ } END { print n }' " + file + " > out", right},
			lineCount(file))...)
		return err
	}}
}

func (b *bench) countApprox() error {
	file, distinct, err := b.uuidFile()
	if err != nil {
		return err
	}
	_, err = b.race("the UUIDs, --approx", b.ours("count --approx "+file+" > out", isNumber(distinct, 0.03)),
		duckdb("", copyOut("SELECT approx_count_distinct(id) FROM "+readIDs(file, "VARCHAR")), isNumber(distinct, 0.5)),
		lineCount(file))
	return err
}

func (b *bench) countLog() error {
	file, err := b.logFile()
	if err != nil {
		return err
	}
	var rows sameRows
	query := `SELECT strftime(strptime(day, '%d/%b/%Y'), '%Y-%m-%d'), path, events, uniques FROM (
		SELECT substr(t,2,11) AS day, split_part(split_part(r,' ',2),'?',1) AS path, count(*) AS events, count(DISTINCT ip) AS uniques
		FROM read_csv('` + file + `', header=false, auto_detect=false, delim=' ', quote='"', columns={'ip':'VARCHAR','a':'VARCHAR',
		'b':'VARCHAR','t':'VARCHAR','z':'VARCHAR','r':'VARCHAR','s':'VARCHAR','n':'VARCHAR','f':'VARCHAR','u':'VARCHAR'}) GROUP BY ALL)`
	_, err = b.race("2M log lines, per day and path", b.ours("count --per day --by path --csv "+file+" > out", rows.take),
		duckdb("", copyOut(query), rows.compare),
		contender{"GoAccess", "goaccess", "goaccess " + file + " --log-format=COMBINED --no-progress -o json > out", hasRequests(b.scaled(2e6))},
		lineCount(file))
	return err
}

func (b *bench) countJSON() error {
	file, err := b.jsonFile()
	if err != nil {
		return err
	}
	var rows sameRows
	query := `SELECT page, count(*) AS events, count(DISTINCT "user") AS n FROM read_json('` + file + `', format='nd',
		columns={'user':'VARCHAR','page':'VARCHAR'}) GROUP BY page ORDER BY n DESC, events DESC, page LIMIT 10`
	_, err = b.race("2M JSON Lines, top 10 pages", b.ours("count --id user --by page --top 10 --csv "+file+" > out", rows.take),
		duckdb("", copyOut(query), rows.compare),
		lineCount(file))
	return err
}

func (b *bench) countTinyFile() error {
	file, err := b.file("tiny.txt", 10, func(w io.Writer) { eachID(10, 5, func(id uint64) { fmt.Fprintln(w, uuid(id)) }) })
	if err != nil {
		return err
	}
	_, err = b.race("10 lines, start to exit", b.ours("count "+file+" > out", isNumber(5, 0)),
		duckdb("", copyOut("SELECT count(DISTINCT id) FROM "+readIDs(file, "VARCHAR")), isNumber(5, 0)),
		lineCount(file))
	return err
}

func isNumber(want int, tolerance float64) func(string) (string, error) {
	return func(out string) (string, error) {
		text, err := os.ReadFile(out)
		if err != nil {
			return "", err
		}
		got, err := strconv.Atoi(strings.TrimSpace(string(text)))
		off := math.Abs(float64(got-want)) / float64(want)
		if err != nil || off > tolerance {
			return "", fmt.Errorf("answered %q, want %d", text, want)
		}
		if tolerance > 0 {
			return fmt.Sprintf("(%.1f%% off)", 100*off), nil
		}
		return "", nil
	}
}

// hasRequests checks what it can of GoAccess, whose visitor is an address, a day and an agent.
func hasRequests(want int) func(string) (string, error) {
	return func(out string) (string, error) {
		var reply struct {
			General struct {
				Valid int `json:"valid_requests"`
			}
		}
		text, err := os.ReadFile(out)
		if err == nil {
			err = json.Unmarshal(text, &reply)
		}
		if err == nil && reply.General.Valid != want {
			err = fmt.Errorf("read %d requests, want %d", reply.General.Valid, want)
		}
		return "(all its panels)", err
	}
}

// sameRows compares a peer's CSV with ours, in any order.
type sameRows struct{ ours []string }

func (s *sameRows) take(out string) (string, error) {
	rows, err := readLines(out)
	for _, row := range rows[min(1, len(rows)):] {
		row, _, _ = strings.Cut(row, ",true,")
		s.ours = append(s.ours, row)
	}
	slices.Sort(s.ours)
	return "", err
}

func (s *sameRows) compare(out string) (string, error) {
	rows, err := readLines(out)
	slices.Sort(rows)
	if err == nil && !slices.Equal(rows, s.ours) {
		err = fmt.Errorf("its %d rows differ from our %d", len(rows), len(s.ours))
	}
	return "", err
}

func readLines(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	return strings.Fields(strings.ReplaceAll(string(text), "\t", ",")), err
}
