package unpack

import (
	"bufio"
	"bytes"
	"io"
)

// HasMagic reports whether the input starts with magic, in which ? is any byte.
// It waits for another byte only while all so far agree, so a short first line
// on a pipe is not held up.
func HasMagic(r *bufio.Reader, magic string) bool {
	for n := 1; n <= len(magic); n++ {
		head, _ := r.Peek(n) // an error comes again with the next read
		if len(head) < n || magic[n-1] != '?' && head[n-1] != magic[n-1] {
			return false
		}
	}
	return true
}

// IsPacked reports whether a file is compressed, a tar, or a zip of any kind.
func IsPacked(file io.ReaderAt) bool {
	r := bufio.NewReader(io.NewSectionReader(file, 0, tarBlockBytes))
	head, _ := r.Peek(tarBlockBytes) // a shorter file is no tar
	return isTarHeader(head) || findCodec(r) != nil || HasMagic(r, zipMagic)
}

// ForeignFormat names a format that we know but do not read, with the way out.
func ForeignFormat(head []byte) string {
	for magic, advice := range map[string]string{
		"7z\xbc\xaf\x27":   "a 7z archive; unpack it first",
		"Rar!\x1a\x07":     "a RAR archive; unpack it first",
		"PK\x07\x08":       "one part of a split zip archive; join the parts with zip -s 0",
		"\x1f\x9d":         "a .Z archive; pipe it through gzip -dc",
		"PAR1\x15":         "a Parquet file; leave out --format and --raw",
		"SQLite format 3":  "a SQLite database; export it as CSV",
		"%PDF-":            "a PDF document; export the data as CSV",
		"\xd0\xcf\x11\xe0": "an old or password-protected workbook; save it as a plain .xlsx or .csv",
	} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return advice
		}
	}
	return ""
}
