package spill

import (
	"encoding/binary"
	"slices"

	"github.com/uniques-dev/uniques/internal/memory"
)

// A Log's pages double in size from the least to the most, so a short log takes little memory.
const minPageBytes, maxPageBytes = 8 << 10, 8 << 20

const blockHeaderBytes = 4

// Log keeps blocks of bytes to be read again in order, any number of times. They stay in
// memory while the budget has room, and the later ones go to disk. It serves one goroutine
// at a time, and must be closed. In both places a block is
//
//	length (4) | data
type Log struct {
	budget *memory.Budget
	pages  [][]byte
	disk   *Buffer
}

// NewLog returns an empty log.
func (f *File) NewLog(budget *memory.Budget) *Log { return &Log{budget: budget, disk: f.NewBuffer()} }

// Append adds a copy of a block.
func (l *Log) Append(block []byte) error {
	var header [blockHeaderBytes]byte
	binary.LittleEndian.PutUint32(header[:], uint32(len(block)))
	if l.disk.Size() == 0 && l.makeRoom(len(header)+len(block)) {
		page := &l.pages[len(l.pages)-1]
		*page = append(append(*page, header[:]...), block...)
		return nil
	}
	if _, err := l.disk.Write(header[:]); err != nil {
		return err
	}
	_, err := l.disk.Write(block)
	return err
}

// makeRoom reports whether the last page has room for so many bytes, after adding one if it must.
func (l *Log) makeRoom(size int) bool {
	var last []byte
	if len(l.pages) > 0 {
		last = l.pages[len(l.pages)-1]
	}
	if cap(last)-len(last) >= size {
		return true
	}
	usual := min(max(2*cap(last), minPageBytes), maxPageBytes, int(min(l.budget.Limit()/8, maxPageBytes)))
	page := memory.Alloc[byte](l.budget, max(usual, size))
	if page == nil {
		return false
	}
	l.pages = append(l.pages, page[:0])
	return true
}

// Each visits the blocks in order. A block is valid until visit returns.
func (l *Log) Each(visit func(block []byte) error) error {
	for _, page := range l.pages {
		for len(page) > 0 {
			end := blockHeaderBytes + int(binary.LittleEndian.Uint32(page))
			if err := visit(page[blockHeaderBytes:end]); err != nil {
				return err
			}
			page = page[end:]
		}
	}
	var block []byte
	for at := int64(0); at < l.disk.Size(); at += blockHeaderBytes + int64(len(block)) {
		var header [blockHeaderBytes]byte
		if _, err := l.disk.ReadAt(header[:], at); err != nil {
			return err
		}
		size := int(binary.LittleEndian.Uint32(header[:]))
		block = slices.Grow(block[:0], size)[:size]
		if _, err := l.disk.ReadAt(block, at+blockHeaderBytes); err != nil {
			return err
		}
		if err := visit(block); err != nil {
			return err
		}
	}
	return nil
}

// Close empties the log, and gives its memory and disk back.
func (l *Log) Close() {
	for _, page := range l.pages {
		memory.Free(l.budget, page)
	}
	l.pages = nil
	l.disk.Release()
}
