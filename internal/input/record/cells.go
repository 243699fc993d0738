package record

import (
	"bytes"
	"regexp"
	"sync"
)

// clientLines matches what psql, mysql, sqlcmd, SQL*Plus, Db2, Hive and ClickHouse print around a result.
var clientLines = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:` +
		`\+?---[-+|,; \t]*` + // a rule under the header
		`|\(\d+ ?(?:rows?(?:\(s\))?(?: affected)?|行记录|行受影响|行|Zeilen?|lignes?|filas?|linhas?|строк[аи]?)\)` +
		`|\d+ rows? in set\b.*` +
		`|\d+ (?:rows?|record\(s\)) selected\b.*` +
		`|Time taken: .* row\(s\))$`)
})

// MayBeClientLine is a quick test that [IsClientLine] could hold for a trimmed line that is not empty.
func MayBeClientLine(line []byte) bool {
	last := line[len(line)-1]
	return last-')' <= '.'-')' // one of )*+,-.
}

// IsClientLine reports whether a trimmed line is a database client's footer, such
// as "(4 rows)", or its rule of dashes. Under a header, these are not records.
func IsClientLine(line []byte) bool {
	return len(line) > 0 && MayBeClientLine(line) &&
		(line[0] == '(' || line[0] == '-' || line[0] == '+' || bytes.Contains(line, []byte(" r"))) && clientLines().Match(line)
}

// CutFormula returns the text of a cell that is written ="00123", which keeps a
// spreadsheet from taking it for a number.
func CutFormula(cell []byte) (text []byte, ok bool) {
	if len(cell) < len(`=""`) || cell[0] != '=' || cell[1] != '"' || bytes.IndexByte(cell[2:], '"') != len(cell)-3 {
		return cell, false
	}
	return cell[2 : len(cell)-1], true
}
