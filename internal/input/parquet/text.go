package parquet

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"
)

const secondsPerDay = 86400

// appendText writes a column's value as a CSV file would have it.
func appendText(dst []byte, column *node, value []byte) []byte {
	switch column.kind {
	case kindText:
		return append(dst, value...)
	case kindUnsigned:
		return strconv.AppendUint(dst, uint64(intOf(value))&(1<<(8*len(value))-1), 10)
	case kindDecimal:
		return appendDecimal(dst, column, value)
	case kindDate:
		return appendDate(dst, intOf(value))
	case kindTime:
		seconds, fraction := floorDivide(intOf(value), powerOfTen(column.scale))
		return appendFraction(appendClock(dst, seconds), fraction, column.scale)
	case kindTimestamp:
		return appendTimestamp(dst, column, value)
	case kindUUID:
		for _, part := range [...][]byte{value[:4], value[4:6], value[6:8], value[8:10]} {
			dst = append(hex.AppendEncode(dst, part), '-')
		}
		return hex.AppendEncode(dst, value[10:])
	case kindFloat16:
		return appendFloat(dst, float16(binary.LittleEndian.Uint16(value)), 32)
	case kindInterval:
		return appendInterval(dst, value)
	default:
		return appendPlain(dst, column.physical, value)
	}
}

func appendPlain(dst []byte, physical physicalType, value []byte) []byte {
	switch physical {
	case typeBool:
		return strconv.AppendBool(dst, value[0] != 0)
	case typeInt32, typeInt64:
		return strconv.AppendInt(dst, intOf(value), 10)
	case typeFloat:
		return appendFloat(dst, float64(math.Float32frombits(binary.LittleEndian.Uint32(value))), 32)
	case typeDouble:
		return appendFloat(dst, math.Float64frombits(binary.LittleEndian.Uint64(value)), 64)
	case typeBytes:
		// Old writers do not mark their strings. Other bytes must not be trimmed like text, or two ids could become one.
		if utf8.Valid(value) && !bytes.ContainsFunc(value, isControl) {
			return append(dst, value...)
		}
		return hex.AppendEncode(append(dst, `\x`...), value)
	default:
		return hex.AppendEncode(dst, value)
	}
}

func isControl(r rune) bool { return r < ' ' }

func intOf(value []byte) int64 {
	if len(value) == 4 {
		return int64(int32(binary.LittleEndian.Uint32(value)))
	}
	return int64(binary.LittleEndian.Uint64(value))
}

// appendFloat writes the fewest digits that read back as the same float, so a whole number has no ".0".
// pandas stores integers as floats as soon as one is missing.
func appendFloat(dst []byte, f float64, bits int) []byte {
	size := math.Abs(f)
	switch {
	case size == 0:
		return append(dst, '0')
	case size < 1e-7 || size >= 1e21:
		return strconv.AppendFloat(dst, f, 'g', -1, bits)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}

// float16 reads a sign, 5 bits of exponent and 10 of fraction.
func float16(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// appendDecimal keeps the zeros that the column's scale has, as in 12.50.
func appendDecimal(dst []byte, column *node, value []byte) []byte {
	var buffer [48]byte
	var digits []byte
	if column.physical == typeInt32 || column.physical == typeInt64 {
		digits = strconv.AppendInt(buffer[:0], intOf(value), 10)
	} else {
		digits = appendBigEndian(buffer[:0], value)
	}
	if digits[0] == '-' {
		dst, digits = append(dst, '-'), digits[1:]
	}
	whole := max(len(digits)-column.scale, 0)
	dst = append(dst, digits[:whole]...)
	if whole == 0 {
		dst = append(dst, '0')
	}
	if column.scale > 0 {
		dst = append(dst, '.')
	}
	for range column.scale - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits[whole:]...)
}

// appendBigEndian writes a two's complement integer of any length.
func appendBigEndian(dst, value []byte) []byte {
	var small int64
	if len(value) > 0 {
		small = int64(int8(value[0])) >> 7
	}
	for _, b := range value {
		if small<<8>>8 != small {
			large := new(big.Int).SetBytes(value)
			if small < 0 {
				large.Sub(large, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(value))))
			}
			return large.Append(dst, 10)
		}
		small = small<<8 | int64(b)
	}
	return strconv.AppendInt(dst, small, 10)
}

func powerOfTen(scale int) int64 { return [...]int64{3: 1e3, 6: 1e6, 9: 1e9}[scale] }

func floorDivide(a, b int64) (quotient, rest int64) {
	quotient, rest = a/b, a%b
	if rest < 0 {
		return quotient - 1, rest + b
	}
	return quotient, rest
}

// appendTimestamp writes an instant as 2026-07-01T10:00:00Z, and a time with no zone as
// 2026-07-01 10:00:00. So the second, like any such text, is read in the zone of --tz.
func appendTimestamp(dst []byte, column *node, value []byte) []byte {
	seconds, fraction := floorDivide(intOf(value), powerOfTen(column.scale))
	if column.physical == typeInt96 {
		// Nanoseconds of the day, and then the Julian day.
		const julian1970 = 2440588
		seconds += (intOf(value[8:]) - julian1970) * secondsPerDay
	}
	days, seconds := floorDivide(seconds, secondsPerDay)
	dst = appendDate(dst, days)
	if column.isUTC {
		return append(appendFraction(appendClock(append(dst, 'T'), seconds), fraction, column.scale), 'Z')
	}
	return appendFraction(appendClock(append(dst, ' '), seconds), fraction, column.scale)
}

func appendDate(dst []byte, days int64) []byte {
	year, month, day := time.Unix(days*secondsPerDay, 0).UTC().Date()
	if year < 0 || year > 9999 {
		dst = strconv.AppendInt(dst, int64(year), 10)
	} else {
		dst = appendPair(appendPair(dst, int64(year/100)), int64(year%100))
	}
	dst = appendPair(append(dst, '-'), int64(month))
	return appendPair(append(dst, '-'), int64(day))
}

func appendClock(dst []byte, seconds int64) []byte {
	hours, seconds := floorDivide(seconds, 3600)
	dst = appendPair(dst, hours)
	dst = appendPair(append(dst, ':'), seconds/60)
	return appendPair(append(dst, ':'), seconds%60)
}

// appendPair writes at least two digits.
func appendPair(dst []byte, n int64) []byte {
	if n < 0 || n > 99 {
		return strconv.AppendInt(dst, n, 10)
	}
	return append(dst, '0'+byte(n)/10, '0'+byte(n)%10)
}

// appendFraction leaves out zeros at the end, so that a time reads the same in every unit.
func appendFraction(dst []byte, fraction int64, scale int) []byte {
	if fraction == 0 {
		return dst
	}
	point := len(dst)
	dst = strconv.AppendInt(dst, powerOfTen(scale)+fraction, 10)
	dst[point] = '.'
	return bytes.TrimRight(dst, "0")
}

// appendInterval writes months, days and milliseconds as ISO 8601 does: P1M2DT3.5S.
func appendInterval(dst, value []byte) []byte {
	le := binary.LittleEndian
	milliseconds := int64(le.Uint32(value[8:]))
	dst = fmt.Appendf(dst, "P%dM%dDT%d", le.Uint32(value), le.Uint32(value[4:]), milliseconds/1000)
	return append(appendFraction(dst, milliseconds%1000, 3), 'S')
}
