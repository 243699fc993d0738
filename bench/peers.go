//go:build unix

package main

import "fmt"

// A check compares the file "out" with the truth. It may return a remark for the table.
type check = func(out string) (string, error)

func duckdb(variant, sql string, right check) contender {
	return contender{"DuckDB" + variant, "duckdb", "duckdb -csv -noheader -c " + quoted(sql) + " > printed", right}
}

func copyOut(query string) string { return "COPY (" + query + ") TO 'out' (FORMAT csv, HEADER false)" }

// clickhouse runs a query in chdb, ClickHouse's own embedded build. The session is warm before the clock starts.
func clickhouse(variant, query, format string, right check) contender {
	setUp := "from chdb import session; s = session.Session(); s.query('SELECT 1')"
	sql := fmt.Sprintf("INSERT INTO FUNCTION file('out', '%s') %s", format, query)
	return python("ClickHouse"+variant, "chdb", setUp, fmt.Sprintf("s.query(%q)", sql), right)
}

// polars writes a lazy frame with each of its two engines.
func polars(variant, frame, format string, right check) []contender {
	options := map[string]string{"csv": ", include_header=False"}[format]
	return []contender{
		python("Polars, streaming"+variant, "polars", "import polars as pl", fmt.Sprintf("%s.sink_%s('out'%s, engine='streaming')", frame, format, options), right),
		python("Polars, in memory"+variant, "polars", "import polars as pl", fmt.Sprintf("%s.collect(engine='in-memory').write_%s('out'%s)", frame, format, options), right),
	}
}

// python times one statement inside the process, so that starting Python is not held against a peer.
func python(name, module, setUp, statement string, right check) contender {
	program := fmt.Sprintf("import time; %s; start = time.perf_counter_ns(); %s; print(time.perf_counter_ns() - start)", setUp, statement)
	return contender{name, pythonModule + module, "python3 -c " + quoted(program), right}
}

// pythonModule starts a contender's program where that is a module of Python.
const pythonModule = "python:"
