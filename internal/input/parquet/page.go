package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"sync"
	"sync/atomic"
)

// The types of page.
const (
	pageData       = 0
	pageDictionary = 2
	pageDataV2     = 3
)

// pageHeader stands before each page. A data page is its repetition levels, its definition levels
// and its values. Version 1 compresses all three, and puts a length before each series of
// levels. Version 2 compresses only the values, and has those lengths in the header.
type pageHeader struct {
	kind             int64
	packed, unpacked int64 // bytes
	crc              uint32
	hasCRC           bool
	slots            int64
	encoding         encoding
	oldLevels        bool // they may be in an encoding that was given up in 2013

	repBytes, defBytes int64 // version 2
	nulls              int64
	uncompressed       bool
}

func (h *pageHeader) parse(t *thriftReader) {
	for field := range t.fields() {
		switch field {
		case 1:
			h.kind = t.size()
		case 2:
			h.unpacked = t.size()
		case 3:
			h.packed = t.size()
		case 4:
			h.crc, h.hasCRC = uint32(t.int()), true
		case 5, 7:
			for inner := range t.fields() {
				switch {
				case inner == 1:
					h.slots = t.size()
				case inner == 2:
					h.encoding = encoding(t.size())
				case inner == 3 && field == 5:
					h.oldLevels = encoding(t.size()) != encodingRuns
				}
			}
		case 8:
			h.parseV2(t)
		}
	}
	if max(h.packed, h.unpacked, h.slots) > math.MaxInt32 || h.repBytes+h.defBytes > min(h.packed, h.unpacked) {
		t.fail()
	}
}

func (h *pageHeader) parseV2(t *thriftReader) {
	for field := range t.fields() {
		switch field {
		case 1:
			h.slots = t.size()
		case 2:
			h.nulls = t.size()
		case 4:
			h.encoding = encoding(t.size())
		case 5:
			h.defBytes = t.size()
		case 6:
			h.repBytes = t.size()
		case 7:
			h.uncompressed = !t.bool()
		}
	}
}

func (h *pageHeader) usesDictionary() bool {
	return h.kind != pageDictionary && (h.encoding == encodingDictionary || h.encoding == encodingPlainDictionary)
}

// page is a page's place in a file and, once it is loaded, its content.
type page struct {
	pageHeader
	r          io.ReaderAt
	offset     int64 // after the header
	column     *node
	codec      codec
	dictionary *page   // if it uses one
	progress   float64 // the part of its chunk's slots that come before it

	loading sync.Once
	err     error
	*content
	isClaimed bool         // the scanner has got to it
	isAhead   bool         // it was started before the scanner needed it
	holders   atomic.Int32 // the scanner and the blocks that refer to it
}

// content is a decoded page. Its room is used again for a later page of the column.
type content struct {
	body       []byte
	reps, defs []uint8 // a level for each slot; defs is empty if all slots have values
	values     values
	codes      []uint32 // in place of values: their places in the dictionary
	rows       int      // that start in the page
	valueBytes int      // the mean of the values, or the longest in a dictionary

	asText dictionaryText
}

// value returns the page's ith value, not counting nulls.
func (p *page) value(i int) []byte {
	if p.dictionary != nil {
		return p.dictionary.values.at(int(p.codes[i]))
	}
	return p.values.at(i)
}

// isNull reports whether a slot has no value.
func (p *page) isNull(slot int) bool { return len(p.defs) > 0 && p.defs[slot] != p.column.maxDef }

// countValues returns how many of a range of slots have values.
func (p *page) countValues(from, to int) int {
	if len(p.defs) == 0 {
		return to - from
	}
	return bytes.Count(p.defs[from:to], []byte{p.column.maxDef})
}

// memory returns about what it takes to load the page.
func (p *page) memory() int64 {
	perSlot := int64(min(p.column.maxDef, 1) + min(p.column.maxRep, 1))
	switch {
	case p.kind == pageDictionary:
		perSlot = 32 // with each value's text
	case p.usesDictionary(), p.column.width == 0 && p.encoding != encodingPrefixes:
		perSlot += 4
	case p.encoding != encodingPlain, p.column.physical == typeBool:
		perSlot += 8 + int64(p.column.width)
	}
	return p.packed + p.unpacked + p.slots*perSlot
}

// listPages reads the headers of a chunk's pages. The dictionary is not among those returned.
func listPages(r io.ReaderAt, c chunk, column *node, limit int64) ([]*page, error) {
	const pageBytes = 256 // a page that is not loaded
	var pages []*page
	var dictionary *page
	var slots int64
	buffer := make([]byte, 256)
	for at := c.start; slots < c.slots; {
		p := &page{r: r, column: column, codec: c.codec, progress: float64(slots) / float64(c.slots)}
		if err := p.readHeader(&buffer, at, c.end, limit); err != nil {
			return nil, err
		}
		at = p.offset + p.packed
		switch {
		case at > c.end:
			return nil, damaged("a page runs past the column's end")
		case p.kind == pageDictionary && dictionary == nil:
			dictionary = p
		case p.kind != pageData && p.kind != pageDataV2:
			return nil, damaged("a page is of an unknown type")
		case p.slots > 0:
			if p.usesDictionary() {
				p.dictionary = dictionary
			}
			pages, slots = append(pages, p), slots+p.slots
		}
		if size := int64(len(pages)) * pageBytes; size > limit {
			return nil, &MemoryError{"a list of pages", size * c.slots / slots}
		}
	}
	if slots != c.slots {
		return nil, damaged("its pages have %d values, and the footer says %d", slots, c.slots)
	}
	return pages, nil
}

// readHeader reads more and more until it has the header, whose length is written nowhere.
func (p *page) readHeader(buffer *[]byte, at, end, limit int64) error {
	for {
		data := (*buffer)[:min(int64(len(*buffer)), end-at)]
		if err := readAt(p.r, data, at); err != nil {
			return err
		}
		t := newThriftReader(data)
		p.pageHeader = pageHeader{}
		p.parse(t)
		if !t.bad {
			p.offset = at + int64(len(data)-len(t.data))
			return nil
		}
		if len(data) < len(*buffer) || 8*int64(len(data)) > min(limit, 64<<20) {
			return damaged("a page's header cannot be read")
		}
		*buffer = make([]byte, 8*len(data))
	}
}

// load reads and decodes the page into its content.
func (p *page) load(d *decompressor, limit int64) error {
	d.packed = resize(d.packed, int(p.packed))
	if err := readAt(p.r, d.packed, p.offset); err != nil {
		return err
	}
	if p.hasCRC && crc32.ChecksumIEEE(d.packed) != p.crc {
		return damaged("a page does not match its checksum")
	}
	// The spare room lets zstd copy in whole words.
	p.body = resize(p.body, int(p.unpacked)+64)[:p.unpacked]
	levels := copy(p.body, d.packed[:p.repBytes+p.defBytes])
	codec := p.codec
	if p.uncompressed {
		codec = codecNone
	}
	if levels < len(p.body) && !d.decompress(codec, p.body[levels:], d.packed[levels:]) {
		return damaged("a page cannot be decompressed")
	}
	if p.kind == pageDictionary {
		return p.decodeDictionary()
	}
	src, ok := p.decodeLevels()
	if !ok {
		return damaged("a page's nulls cannot be decoded")
	}
	count := p.countValues(0, int(p.slots))
	if !p.usesDictionary() || count == 0 {
		p.dictionary = nil
		err := p.values.decode(p.column, p.encoding, src, count, limit)
		p.valueBytes = len(p.values.data) / max(count, 1)
		return err
	}
	p.codes = resize(p.codes, count)
	if p.dictionary == nil || len(src) == 0 || !decodeRuns(p.codes, src[1:], uint(src[0]), uint64(p.dictionary.slots)) {
		return damaged("a page does not fit its dictionary")
	}
	return nil
}

func (p *page) decodeDictionary() error {
	if err := p.values.decode(p.column, encodingPlain, p.body, int(p.slots), 0); err != nil {
		return err
	}
	for i := range int(p.slots) {
		p.valueBytes = max(p.valueBytes, len(p.values.at(i)))
	}
	return nil
}

// decodeLevels returns the part of the body that has the values.
func (p *page) decodeLevels() (rest []byte, ok bool) {
	rest, ok = p.body, true
	decode := func(room []uint8, highest uint8, length int64) []uint8 {
		if p.kind == pageData && highest > 0 {
			if p.oldLevels || len(rest) < 4 {
				ok = false
				return nil
			}
			length, rest = int64(binary.LittleEndian.Uint32(rest)), rest[4:]
		}
		if length > int64(len(rest)) {
			ok = false
			return nil
		}
		runs := rest[:length]
		rest = rest[length:]
		if highest == 0 {
			return nil
		}
		room = resize(room, int(p.slots))
		ok = ok && decodeRuns(room, runs, levelWidth(highest), uint64(highest)+1)
		return room
	}
	p.reps = decode(p.reps, p.column.maxRep, p.repBytes)
	p.defs = decode(p.defs, p.column.maxDef, p.defBytes)
	p.rows = int(p.slots)
	if p.column.maxRep > 0 {
		p.rows = bytes.Count(p.reps, []byte{0})
	}
	nulls := p.slots - int64(p.countValues(0, int(p.slots)))
	if nulls == 0 {
		p.defs = p.defs[:0]
	}
	// Writers differ on whether an empty list counts as a null.
	return rest, ok && (p.kind == pageData || p.column.maxRep > 0 || nulls == p.nulls)
}
