package backup

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

// wrapped makes a backup of any stream, with a checksum that is right.
func wrapped(format int, stream string) []byte {
	file := zstd.EncodeTo(fmt.Appendf(nil, formatLine, format), []byte(stream))
	sum := sha256.Sum256(file)
	return append(file, sum[:]...)
}

const someTime = "\x00\x00\x00\x00\x00\x00\x00\x01"

func TestSoundChecksumOfUnsoundContent(t *testing.T) {
	for want, file := range map[string][]byte{
		"upgrade uniques":    wrapped(store.FormatVersion+1, someTime),
		"belongs to nothing": wrapped(1, someTime+"\x01?\x01n\x01v"),
		`"restoring"`:        wrapped(1, someTime+"\x09restoring\x00\x01v"),
		`"123456785sgd"`:     wrapped(1, someTime+"\x0b12345678sgd\x0aperiod..i\x7f\x01v"),
		"value is empty":     wrapped(1, someTime+"\x01o\x01n\x00"),
		"over the limit":     wrapped(1, someTime+"\xff\xff\xff\xff\x7f"),
		"EOF":                wrapped(1, someTime+"\x01o\x01n"),
	} {
		if _, err := Open(t.Context(), bytes.NewReader(file), int64(len(file))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestFileChangedAfterItsCheck(t *testing.T) {
	content := wrapped(1, someTime+"\x01o\x01n\x01v")
	file, err := Open(t.Context(), bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	copy(content, wrapped(1, someTime+"\x01o\x01n\x01w"))
	if target := storetest.NewMemory(1); file.Restore(t.Context(), target) == nil || CheckWhole(t.Context(), target) == nil {
		t.Error("it was restored")
	}
}

// Whatever is accepted reads the same once it has been written again.
func FuzzStream(f *testing.F) {
	f.Add(someTime + "\x01o\x01n\x01v\x07streams\x01s\x02vv")
	f.Add(someTime + "\x0b12345678sgd\x11period..i\x01vchunk.\x01v")
	f.Fuzz(func(t *testing.T, stream string) {
		rewritten := func(content []byte) ([]byte, error) {
			var out bytes.Buffer
			w, err := newFileWriter(&out, time.Time{})
			if err == nil {
				_, _, err = readFile(io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))), w.add)
			}
			if err == nil {
				err = w.finish()
			}
			return out.Bytes(), err
		}
		content := wrapped(1, stream)
		if _, err := Open(t.Context(), bytes.NewReader(content), int64(len(content))); err != nil {
			return
		}
		once, _ := rewritten(content)
		if twice, err := rewritten(once); err != nil || !bytes.Equal(once, twice) {
			t.Errorf("%q, and then %q (%v)", once, twice, err)
		}
	})
}
