package store

import "encoding/binary"

// Fields reads the fields of a frame's payload, one after the other. Past the payload's end it gives
// zeros and sets Failed, so a decoder needs only one check, at its end.
type Fields struct {
	Rest   []byte
	Failed bool
}

// Number reads a uvarint.
func (f *Fields) Number() uint64 {
	if len(f.Rest) > 0 && f.Rest[0] < 0x80 {
		number := f.Rest[0]
		f.Rest = f.Rest[1:]
		return uint64(number)
	}
	number, n := binary.Uvarint(f.Rest)
	if n <= 0 {
		f.Rest, f.Failed = nil, true
		return 0
	}
	f.Rest = f.Rest[n:]
	return number
}

// Bytes reads n bytes, which are the payload's own.
func (f *Fields) Bytes(n uint64) (read []byte) {
	if n > uint64(len(f.Rest)) {
		f.Rest, f.Failed = nil, true
		return nil
	}
	read, f.Rest = f.Rest[:n], f.Rest[n:]
	return read
}

// Fixed reads eight bytes, little-endian.
func (f *Fields) Fixed() uint64 {
	if read := f.Bytes(8); read != nil {
		return binary.LittleEndian.Uint64(read)
	}
	return 0
}

// Text reads what [AppendText] wrote.
func (f *Fields) Text() []byte { return f.Bytes(f.Number()) }

// AppendText appends: length (uvarint) | text.
func AppendText[Text string | []byte](dst []byte, text Text) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// Err is for the end of the reading. It reports damage to a key if the payload was too short.
func (f *Fields) Err(key Key) error {
	if f.Failed {
		return Damaged(key, ErrPayload)
	}
	return nil
}
