package input

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/uniques-dev/uniques/internal/input/record"
)

// commonNames are column names, squeezed, that are hardly ever data.
var commonNames = strings.Fields(`id ids uid uuid guid key user users userid username visitor visitorid customer
	customerid client clientid member memberid account accountid device deviceid session sessionid email emails mail
	emailaddress phone phones phonenumber mobile mobilenumber tel telephone msisdn number name firstname lastname
	ip ipaddress address host url path page keyword query value date time timestamp ts datetime
	手机 手机号 手机号码 电话 电话号码 号码 用户 用户id 用户名 姓名 邮箱 编号 时间 日期`)

var idSuffix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\pL[\pL _]*([ _][iI][dD]|\p{Ll}I[dD])$`)
})

func isCommonName(value string) bool {
	return slices.Contains(commonNames, record.Squeeze(value)) || idSuffix().MatchString(value)
}

// look is the rough kind of a value.
type look uint8

const (
	lookEmpty look = iota
	lookWord
	lookWordWithDigits
	lookData // a number, a date, an address, a path: never a column's name
)

var hexRun = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[0-9a-fA-F:-]{16,}$`)
})

func lookOf(value string) look {
	digit := strings.IndexAny(value, "0123456789")
	switch {
	case value == "":
		return lookEmpty
	case digit >= 0 && strings.Trim(value[:digit], "+-($[. ") == "", value[0] == '/',
		strings.Index(value, "@") > 0, strings.Contains(value, "://"), hexRun().MatchString(value):
		return lookData
	case digit >= 0:
		return lookWordWithDigits
	}
	return lookWord
}

// evidence is what the sample says of a row that may be a header.
type evidence struct {
	named    bool // a cell is a common column name
	differs  bool // a cell is wordier than nearly all of its column
	agrees   bool // a cell looks like data
	numbered bool // a cell has digits, as its column does
	recurs   bool // a cell comes again in its column
}

func weigh(first []string, rest [][]string) (e evidence) {
	for column, cell := range first {
		own := lookOf(cell)
		var filled, alike int
		for _, row := range rest {
			if column < len(row) && row[column] != "" && !slices.Equal(row, first) {
				filled++
				if lookOf(row[column]) <= own {
					alike++
				}
				e.recurs = e.recurs || row[column] == cell
			}
		}
		differs := own != lookEmpty && filled > 0 && alike*10 < filled
		e.named = e.named || isCommonName(cell)
		e.differs = e.differs || differs
		e.agrees = e.agrees || own == lookData
		e.numbered = e.numbered || own == lookWordWithDigits && !differs
	}
	return e
}

// isHeader reports whether there is no doubt that the row is a header.
func (e evidence) isHeader() bool { return (e.named || e.differs) && !e.agrees && !e.recurs }

// maxTitleRows is how far down a header may stand.
const maxTitleRows = 30

// findNamedRow returns the first row that has most of the names, or -1 if none has any.
func findNamedRow(rows [][]string, names []string) (best, matches int) {
	best = -1
	for i, row := range rows[:min(len(rows), maxTitleRows)] {
		count := 0
		for _, name := range names {
			if at, err := record.FindName(row, name); record.ColumnNumber(name) < 0 && (at >= 0 || err != nil) {
				count++
			}
		}
		// A title may repeat one name, but it fills fewer cells than the header does.
		if count > matches || count == matches && count > 0 && filledCells(rows[best]) == 1 && filledCells(row) > 1 {
			best, matches = i, count
		}
	}
	return best, matches
}

func filledCells(row []string) int {
	n := 0
	for _, cell := range row {
		if cell != "" {
			n++
		}
	}
	return n
}

// findTableHeader returns the header's row in a table of two or more columns, or -1.
func (d *detector) findTableHeader(rows [][]string, width int) int {
	if named, _ := findNamedRow(rows, d.named); named >= 0 {
		return named
	}
	if first := slices.IndexFunc(rows, func(row []string) bool { return len(row) >= width && filledCells(row) > 1 }); first > 0 &&
		first < maxTitleRows && weigh(rows[first], rows[first+1:]).isHeader() && (weigh(rows[first], nil).named || first+1 < len(rows)) {
		return first
	}
	e := weigh(rows[0], rows[1:])
	switch {
	case e.isHeader():
		return 0
	case e.agrees && !e.differs && !e.named, e.recurs && !e.differs && !e.named:
		return -1
	case slices.ContainsFunc(d.named, func(name string) bool { return record.ColumnNumber(name) < 0 }):
		return 0 // so that the error lists its names
	}
	// A table whose fields are used mostly has a header. Lines that only happen to have commas do not.
	return d.guessHeader(rows[0], e.differs && e.named || !e.agrees && !e.numbered && !e.recurs && (d.needsFields() || d.options.Format != Auto))
}

// findListHeader returns the header's row in a single column, or -1.
func (d *detector) findListHeader(rows [][]string) int {
	if named, _ := findNamedRow(rows, d.named); named == 0 || named > 0 && !d.isList() {
		return named
	}
	for i, row := range rows[:min(len(rows), maxTitleRows)] {
		e := weigh(row, rows[i+1:])
		if e.agrees {
			break
		}
		if e.named && e.differs {
			return i
		}
	}
	e := weigh(rows[0], rows[1:])
	switch {
	case e.agrees:
		return -1
	case e.named && !e.recurs, e.differs && lookOf(rows[0][0]) == lookWord && d.rejects(rows[0][0]):
		return d.guessHeader(rows[0], true)
	case e.differs && len(rows) > 2:
		return d.guessHeader(rows[0], false)
	}
	return -1
}

// guessHeader says which way a doubt was settled.
func (d *detector) guessHeader(row []string, isHeader bool) int {
	text := strings.Join(row, ",")
	if isHeader {
		d.warn(fmt.Sprintf("took the first line, %.60q, as a header; pass --no-header if it is data", text))
		return 0
	}
	d.warn(fmt.Sprintf("took the first line, %.60q, as data; pass --header if it is a header", text))
	return -1
}
