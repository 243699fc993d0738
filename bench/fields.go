//go:build unix

package main

import (
	"fmt"
	"strings"
)

// These are the jobs on files with fields. In each, a fifth of the records have a new id.
var fieldWorkloads = []workload{
	countField("count/csv", "5M-row CSV, one column", orders, "email", 1e6),
	countGroups("count/csv-top", "that CSV, top 10 groups", "customer", "sku", 10),
	countGroups("count/csv-groups", "that CSV, a million groups", "sku", "customer", 0),
	countField("count/gzip", "that CSV, gzip", gzippedOrders, "email", 1e6),
	countField("count/parquet", "that CSV as Parquet", parquetOrders, "email", 1e6),
	countField("count/csv-quoted", "that CSV, all quoted and CRLF", quotedOrders, "email", 1e6),
	countField("count/csv-wide", "1M-row CSV of 60 columns", wideTable, "email", 200e3),
	countField("count/csv-chinese", "5M-row CSV of Chinese text", chineseOrders, "name", 1e6),
	countField("count/json-nested", "3M nested JSON Lines", nestedJSON, "user.id", 600e3),
	countField("count/json-varied", "3M JSON Lines, keys in any order", variedJSON, "user.id", 600e3),
	{name: "dedup/csv", run: (*bench).dedupOrders},
	{name: "dedup/json", run: (*bench).dedupEvents},
	sameOutput("dedup/last", "dedup --keep last", oneOfEach("max", "", "")),
	sameOutput("dedup/repeated", "dedup --only repeated", oneOfEach("min", "HAVING times > 1", "")),
	sameOutput("dedup/counted", "dedup --count", oneOfEach("min", "", ", times AS count")),
	sameOutput("dedup/dropped", "dedup --dropped dropped", "CREATE TEMP TABLE t AS "+numberedOrders+`;
		CREATE TEMP TABLE k AS SELECT min(r) r FROM t GROUP BY email;
		COPY (SELECT * EXCLUDE r FROM t SEMI JOIN k USING (r) ORDER BY r) TO 'out' (FORMAT csv);
		COPY (SELECT * EXCLUDE r FROM t ANTI JOIN k USING (r) ORDER BY r) TO 'dropped' (FORMAT csv)`),
	sameOutput("count/times", "count --times --csv", `COPY (SELECT times, count(*) uniques, sum(count(*)) OVER (ORDER BY times DESC) at_least
		FROM (SELECT count(*) times FROM read_csv('FILE') GROUP BY email) GROUP BY times ORDER BY times) TO 'out' (FORMAT csv)`),
}

func countField(name, work string, s shape, field string, distinct int) workload {
	return workload{name: name, run: func(b *bench) error {
		file, read, err := s.open(b)
		if err != nil {
			return err
		}
		right := isNumber(b.scaled(distinct), 0)
		column := "pl.col('" + strings.Replace(field, ".", "').struct.field('", 1) + "')"
		_, err = b.race(work, append([]contender{
			b.ours("count --id "+field+" "+file+" > out", right),
			duckdb("", copyOut(`SELECT count(DISTINCT "`+strings.Replace(field, ".", `"."`, 1)+`") FROM `+read.duckdb), right),
			clickhouse("", "SELECT uniqExact("+field+") FROM "+read.clickhouse, "TSV", right),
		}, polars("", read.polars+".select("+column+".n_unique())", "csv", right)...)...)
		return err
	}}
}

// countGroups asks for every group's events and uniques. We also count the total and sort the rows, which the peers are spared.
func countGroups(name, work, id, by string, top int) workload {
	return workload{name: name, run: func(b *bench) error {
		file, read, err := orders.open(b)
		if err != nil {
			return err
		}
		var flag, limit, head string
		if top > 0 {
			flag, limit = fmt.Sprint(" --top ", top), fmt.Sprint(" ORDER BY n DESC LIMIT ", top)
			head = fmt.Sprintf(".top_k(%d, by='n')", top)
		}
		var rows sameRows
		_, err = b.race(work, append([]contender{
			b.ours("count --id "+id+" --by "+by+flag+" --csv "+file+" > out", rows.take),
			duckdb("", copyOut(fmt.Sprintf("SELECT %s, count(*), count(DISTINCT %s) n FROM %s GROUP BY 1%s", by, id, read.duckdb, limit)), rows.compare),
			clickhouse("", fmt.Sprintf("SELECT %s, count(), uniqExact(%s) n FROM %s GROUP BY 1%s", by, id, read.clickhouse, limit), "TSV", rows.compare),
		}, polars("", fmt.Sprintf("%s.group_by('%s').agg(pl.len(), n=pl.col('%s').n_unique())%s", read.polars, by, id, head), "csv", rows.compare)...)...)
		return err
	}}
}

// dedupOrders lets the peers keep any record of an id, in any order.
func (b *bench) dedupOrders() error {
	file, read, err := orders.open(b)
	if err != nil {
		return err
	}
	right := hasLines(b.scaled(1e6))
	_, err = b.race("dedup --id of that CSV", append([]contender{
		b.ours("dedup --id email "+file+" > out", hasLines(b.scaled(1e6)+1)),
		duckdb("", copyOut("SELECT DISTINCT ON (email) * FROM "+read.duckdb), right),
		clickhouse("", "SELECT * FROM "+read.clickhouse+" LIMIT 1 BY email", "CSV", right),
	}, polars("", read.polars+".unique('email', keep='any')", "csv", right)...)...)
	return err
}

// dedupEvents has DuckDB and ClickHouse carry each line as text, so that they need not write JSON.
func (b *bench) dedupEvents() error {
	file, _, err := nestedJSON.open(b)
	if err != nil {
		return err
	}
	right := hasLines(b.scaled(600e3))
	_, err = b.race("dedup --id of the nested JSON", append([]contender{
		b.ours("dedup --id user.id "+file+" > out", right),
		duckdb("", "COPY (SELECT DISTINCT ON (json->>'$.user.id') json FROM read_ndjson_objects('"+file+"')) TO 'out' (FORMAT csv, HEADER false, QUOTE '', ESCAPE '')", right),
		clickhouse("", "SELECT line FROM file('"+file+"', 'LineAsString') LIMIT 1 BY JSONExtractString(line, 'user', 'id')", "LineAsString", right),
	}, polars("", "pl.scan_ndjson('"+file+"').with_columns(k=pl.col('user').struct.field('id')).unique('k', keep='any').drop('k')", "ndjson", right)...)...)
	return err
}

const numberedOrders = "SELECT *, row_number() OVER () r FROM read_csv('FILE', all_varchar=true)"

// oneOfEach is the query for one record of each id, in input order.
func oneOfEach(which, having, more string) string {
	return fmt.Sprintf(`COPY (WITH t AS MATERIALIZED (%s) SELECT t.* EXCLUDE r%s FROM t
		JOIN (SELECT %s(r) r, count(*) times FROM t GROUP BY email %s) USING (r) ORDER BY r) TO 'out' (FORMAT csv)`, numberedOrders, more, which, having)
}

// sameOutput races a command on the orders against DuckDB's query for the same bytes.
func sameOutput(name, command, sql string) workload {
	return workload{name: name, run: func(b *bench) error {
		file, _, err := orders.open(b)
		if err != nil {
			return err
		}
		var ours digest
		_, err = b.race(command+" of that CSV",
			b.ours(command+" --id email "+file+" > out", checkDigest("", func(got digest) bool { ours = got; return true })),
			duckdb("", strings.ReplaceAll(sql, "FILE", file), checkDigest("differ from ours", func(got digest) bool { return got == ours })))
		return err
	}}
}
