package hll

import (
	"errors"
	"fmt"
)

// Redis stores a sketch as a string:
//
//	"HYLL" | encoding (1) | zeros (3) | cached count (8, little-endian) | body
//
// The top bit of the header's last byte marks the cached count as stale.
//
// A dense body has 6 bits for each register, packed from each byte's low bit up.
// A sparse body is a series of runs that cover every register:
//
//	00xxxxxx           x+1 empty registers
//	01xxxxxx yyyyyyyy  xy+1 empty registers
//	1vvvvvxx           x+1 registers at rank v+1
//
// So "user:0" alone is 74 54 (13,397 empty), 80 (one at rank 1), 4b a9 (2,986 empty).
const (
	// Magic starts every encoded sketch.
	Magic = "HYLL"

	headerBytes    = 16
	denseBodyBytes = Registers * 6 / 8
	encodingDense  = 0
	encodingSparse = 1

	maxSparseRank  = 32
	maxSparseBytes = 3000 // Redis's default for hll-sparse-max-bytes

	// MaxEncodedBytes bounds a valid encoding: two sparse bytes for each register.
	MaxEncodedBytes = headerBytes + 2*Registers
)

// ErrCorrupt is wrapped by every error from [Sketch.UnmarshalBinary].
var ErrCorrupt = errors.New("damaged sketch")

// MarshalBinary returns the sketch as Redis would store it: sparse up to 3,000
// bytes, and otherwise dense, in 12,304. Equal sketches give equal bytes.
// The error is always nil.
func (s *Sketch) MarshalBinary() ([]byte, error) { return s.AppendBinary(nil) }

// AppendBinary appends what [Sketch.MarshalBinary] returns. The error is always nil.
func (s *Sketch) AppendBinary(dst []byte) ([]byte, error) {
	if sparse, ok := appendSparse(dst, s.registers()); ok {
		return sparse, nil
	}
	return s.AppendDense(dst), nil
}

// AppendDense appends the dense encoding, however few ids the sketch has.
func (s *Sketch) AppendDense(dst []byte) []byte {
	dst = appendHeader(dst, encodingDense)
	for r := s.registers()[:]; len(r) >= 4; r = r[4:] {
		dst = append(dst, r[0]|r[1]<<6, r[1]>>2|r[2]<<4, r[2]>>4|r[3]<<2)
	}
	return dst
}

// appendHeader marks the cache stale, so that Redis works the count out itself.
func appendHeader(dst []byte, encoding byte) []byte {
	return append(append(dst, Magic...), encoding, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80)
}

func appendSparse(dst []byte, registers *[Registers]uint8) (_ []byte, ok bool) {
	limit := len(dst) + maxSparseBytes
	dst = appendHeader(dst, encodingSparse)
	for r := registers[:]; len(r) > 0; {
		rank, run := r[0], 1
		for run < len(r) && r[run] == rank && (rank == 0 || run < 4) {
			run++
		}
		switch {
		case rank > 0:
			dst = append(dst, 0x80|(rank-1)<<2|byte(run-1))
		case run <= 64:
			dst = append(dst, byte(run-1))
		default:
			dst = append(dst, 0x40|byte((run-1)>>8), byte(run-1))
		}
		if rank > maxSparseRank || len(dst) > limit {
			return nil, false
		}
		r = r[run:]
	}
	return dst, true
}

// UnmarshalBinary replaces s with a sketch in either of Redis's encodings.
// It ignores the cached count. After an error, s is unchanged.
func (s *Sketch) UnmarshalBinary(data []byte) error {
	if len(data) < headerBytes || string(data[:len(Magic)]) != Magic {
		return fmt.Errorf("%w: want a %d-byte header that starts with %s", ErrCorrupt, headerBytes, Magic)
	}
	var decoded Sketch
	var err error
	switch encoding, body := data[len(Magic)], data[headerBytes:]; encoding {
	case encodingDense:
		err = decoded.decodeDense(body)
	case encodingSparse:
		err = decoded.decodeSparse(body)
	default:
		err = fmt.Errorf("encoding %d, want 0 (dense) or 1 (sparse)", encoding)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	*s = decoded
	return nil
}

func (s *Sketch) decodeDense(body []byte) error {
	if len(body) != denseBodyBytes {
		return fmt.Errorf("%d bytes, want %d", headerBytes+len(body), headerBytes+denseBodyBytes)
	}
	s.makeDense()
	for r, b := s.dense[:], body; len(r) >= 4 && len(b) >= 3; r, b = r[4:], b[3:] {
		r[0], r[1], r[2], r[3] = b[0]&63, (b[0]>>6|b[1]<<2)&63, (b[1]>>4|b[2]<<4)&63, b[2]>>2
		if rank := max(r[0], r[1], r[2], r[3]); rank > maxRank {
			return fmt.Errorf("a register holds rank %d, want at most %d", rank, maxRank)
		}
	}
	return nil
}

func (s *Sketch) decodeSparse(body []byte) error {
	covered := 0
	for i := 0; i < len(body); i++ {
		op := body[i]
		var rank uint8
		run := int(op&63) + 1
		switch {
		case op&0x80 != 0:
			rank, run = op>>2&31+1, int(op&3)+1
		case op&0x40 != 0:
			if i++; i == len(body) {
				return errors.New("the last run is cut off")
			}
			run = int(op&63)<<8 + int(body[i]) + 1
		}
		if covered+run > Registers {
			return fmt.Errorf("runs cover more than %d registers", Registers)
		}
		for index := covered; rank > 0 && index < covered+run; index++ {
			s.raise(uint32(index), rank)
		}
		covered += run
	}
	if covered != Registers {
		return fmt.Errorf("runs cover %d registers, want %d", covered, Registers)
	}
	return nil
}
