package input

import (
	"fmt"
	"sync"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// missingMarks are what databases and spreadsheets write into a table for a value that is missing. They are no id.
var missingMarks = []string{
	`\N`, "#N/A", "#N/A N/A", "#NA", "#VALUE!", "#REF!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
	"#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!", "#ERROR!", "#GETTING_DATA",
}

// nullWords are what programs print for a missing value. Somebody could be called so, so they stay ids, with a warning.
var nullWords = []string{"NULL", "Null", "null", "(null)", "None", "NaN", "nan", "undefined", "N/A", "n/a", "<NA>", "<nil>"}

// maxNotIDBytes is more than the length of any of the above.
const maxNotIDBytes = 16

// notIDEnds has a bit for the last byte of each of the missingMarks and nullWords, by
// its length and first byte. So one look-up clears nearly every id.
var notIDEnds = func() (ends [maxNotIDBytes][32]uint32) {
	for _, words := range [][]string{missingMarks, nullWords} {
		for _, word := range words {
			ends[len(word)][word[0]%32] |= 1 << (word[len(word)-1] % 32)
		}
	}
	return ends
}()

// isPlainID is a quick test that a value is an id as it stands, so that screenID would not touch it.
func isPlainID(value []byte) bool {
	n := len(value)
	if n > 2 && (n >= maxNotIDBytes || value[n-1]-'0' <= 9) {
		return value[n-3] != '+' // as in a spreadsheet's 1.38E+10
	}
	return n > 0 && notIDEnds[n%maxNotIDBytes][value[0]%32]>>(value[n-1]%32)&1 == 0
}

// screenID returns nil for a value that is no id, and an error for one that a spreadsheet has destroyed.
func screenID(value []byte, inTable bool, r *record.Row) ([]byte, error) {
	for i, word := range nullWords {
		if string(value) == word {
			r.Remark = nullRemarks()[i]
			return value, nil
		}
	}
	if !inTable {
		return value, nil
	}
	for _, mark := range missingMarks {
		if string(value) == mark {
			return nil, nil
		}
	}
	return value, idrule.CheckDamage(value)
}

var nullRemarks = sync.OnceValue(func() (remarks []string) {
	for _, word := range nullWords {
		remarks = append(remarks, fmt.Sprintf("took %s for an id; if it means that there is none, pass --null '%[1]s'", word))
	}
	return remarks
})

// markIDs has a JSON parser read false as no id. In an id of several fields it stays a value, as that of a flag.
func (p *plan) markIDs(parser record.Parser) {
	objects, isJSON := parser.(*json.Parser)
	if !isJSON {
		return
	}
	objects.IsID = make([]bool, len(p.names))
	for _, id := range p.ids {
		if len(id.slots) == 1 {
			objects.IsID[id.slots[0]] = true
		}
	}
}
