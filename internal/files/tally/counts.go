package tally

import (
	"errors"
	"math/bits"

	"github.com/uniques-dev/uniques/internal/memory"
)

// counts has a word for each id's number: its occurrences in the low half, and in the high half
// those that have been redeemed. Page n has 2ⁿ words, so growing moves nothing,
// and the system gives memory only to the part of a page that is used.
type counts struct {
	budget *memory.Budget
	pages  [32][]uint64
	end    Ticket // after the highest number
}

var errNoMemory = errors.New("the system has no memory left for the ids' counts; lower --memory")

// at returns the word of a number below end.
func (c *counts) at(number Ticket) *uint64 {
	page := bits.Len32(uint32(number+1)) - 1
	return &c.pages[page][(number+1)&^(1<<page)]
}

func (c *counts) grow(end Ticket) error {
	for page := range bits.Len32(uint32(end)) {
		if c.pages[page] == nil {
			c.pages[page] = memory.Alloc[uint64](c.budget, 1<<page)
		}
		if c.pages[page] == nil {
			return errNoMemory
		}
	}
	c.end = end
	return nil
}

// add counts the tickets that are numbers.
func (c *counts) add(tickets []Ticket) error {
	end := c.end
	for _, ticket := range tickets {
		if ticket < firstPart {
			end = max(end, ticket+1)
		}
	}
	if err := c.grow(end); err != nil {
		return err
	}
	var all uint64
	for _, ticket := range tickets {
		if ticket < firstPart {
			word := c.at(ticket)
			*word++
			all |= *word
		}
	}
	if all>>32 != 0 {
		return errTooOften
	}
	return nil
}

func (c *counts) redeem(number Ticket) Occurrence {
	word := c.at(number)
	*word += 1 << 32
	return Occurrence{Nth: uint32(*word >> 32), Total: uint32(*word)}
}

// addTo adds each id to the histogram.
func (c *counts) addTo(histogram map[int64]int64) {
	var common [1024]int64 // which spares nearly every id the map
	for number := range c.end {
		if total := uint32(*c.at(number)); int(total) < len(common) {
			common[total]++
		} else {
			histogram[int64(total)]++
		}
	}
	for total, ids := range common {
		if total > 0 && ids > 0 {
			histogram[int64(total)] += ids
		}
	}
}

func (c *counts) free() {
	for _, page := range c.pages {
		memory.Free(c.budget, page)
	}
	*c = counts{budget: c.budget}
}
