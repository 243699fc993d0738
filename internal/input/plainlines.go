package input

import (
	"math/bits"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/scan"
)

// appendPlainLines is the fast path for a list whose lines are the ids. It stops
// at a line that needs more than that, or near the end, and returns the bytes it has read.
// The data must hold no zero byte.
func appendPlainLines(b *Batch, data []byte, withText bool) (done int) {
	ids, texts := b.IDs[0], b.Text
	var masks [16]uint64
scan:
	for at := 0; len(data)-at >= 64; {
		block := masks[:min(len(masks), (len(data)-at)/64)]
		scan.MarkBreaks(block, data[at:])
		for _, mask := range block {
			for ; mask != 0; mask &= mask - 1 {
				end := at + bits.TrailingZeros64(mask)
				id := data[done:end]
				if n := len(id); n > 0 && id[n-1] == '\r' {
					id = id[:n-1]
				}
				// A plus near the end may be a spreadsheet's damage.
				if n := len(id); n < 3 || id[0]-'!' > '~'-'!' || id[n-1]-'!' > '~'-'!' || id[n-3] == '+' {
					if id = idrule.Trim(id); len(id) == 0 || idrule.CheckDamage(id) != nil {
						break scan
					}
				}
				if ids = append(ids, id); withText {
					texts = append(texts, data[done:end+1])
				}
				done = end + 1
			}
			at += 64
		}
	}
	b.IDs[0], b.Text, b.Len = ids, texts, len(ids)
	return done
}
