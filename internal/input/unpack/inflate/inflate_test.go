package inflate

import (
	"bufio"
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"math/rand/v2"
	"testing"
	"testing/iotest"
)

// sample makes data of the kinds that reach different parts of the decoder.
func sample(random *rand.Rand, size int) []byte {
	var data []byte
	for len(data) < size {
		kind, stop := random.IntN(6), len(data)+random.IntN(size+1)
		for len(data) <= stop {
			switch kind {
			case 0: // rows: short matches between short literals
				data = fmt.Appendf(data, "%d,user%x@example.com,%d\n", len(data), random.IntN(1e5), random.IntN(100))
			case 1: // noise: stored blocks
				data = append(data, byte(random.Uint32()))
			case 2: // very uneven bytes: long codes
				data = append(data, byte(bits.TrailingZeros32(random.Uint32())*8+random.IntN(8)))
			case 3: // patterns: matches that overlap themselves
				data = append(data, bytes.Repeat(fmt.Appendf(nil, "%040x", random.Uint64())[random.IntN(40):], random.IntN(60))...)
			case 4: // matches of every length, at very uneven distances
				from := max(len(data)-1<<random.IntN(16)-bits.TrailingZeros32(random.Uint32()), 0)
				data = append(append(data, data[from:min(from+random.IntN(300), len(data))]...), byte(random.Uint32()))
			case 5: // the furthest match
				from := max(len(data)-historyBytes, 0)
				data = append(append(data, data[from:min(from+50, len(data))]...), byte(random.Uint32()))
			}
		}
	}
	return data[:size]
}

func deflate(t testing.TB, level int, parts ...[]byte) []byte {
	var packed bytes.Buffer
	w, err := flate.NewWriter(&packed, level)
	if err != nil {
		t.Fatal(err)
	}
	for i, part := range parts {
		if i > 0 {
			_ = w.Flush() // a bytes.Buffer never fails
		}
		_, _ = w.Write(part)
	}
	_ = w.Close()
	return packed.Bytes()
}

// inflate reads through buffers of the given sizes. It also returns what is left of the input.
func inflate(packed io.Reader, inBytes, outBytes int) (data, rest []byte, err error) {
	source := bufio.NewReaderSize(packed, inBytes)
	r := new(Reader)
	r.Reset(source)
	var out bytes.Buffer
	_, err = io.CopyBuffer(struct{ io.Writer }{&out}, r, make([]byte, outBytes))
	rest, _ = io.ReadAll(source)
	return out.Bytes(), rest, err
}

// withEachLoop runs a check on this processor's fast loop, and on the portable one.
func withEachLoop(check func()) {
	own := run
	defer func() { run = own }()
	check()
	run = runPortably
	check()
}

func TestReadsWhatTheStandardLibraryWrites(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 0))
		data := sample(random, random.IntN(1<<random.IntN(21)))
		cut := random.IntN(len(data) + 1)
		level := []int{flate.HuffmanOnly, 0, 1, 2, 6, 6}[random.IntN(6)]
		packed := append(deflate(t, level, data[:cut], data[cut:]), "trailer"...)
		inBytes, outBytes := MinBufferBytes+random.IntN(1<<random.IntN(18)), 1+random.IntN(1<<(5+random.IntN(15)))
		withEachLoop(func() {
			var source io.Reader = bytes.NewReader(packed)
			if len(packed) < 20_000 && seed%2 == 0 {
				source = iotest.OneByteReader(source)
			}
			got, rest, err := inflate(source, inBytes, outBytes)
			if err != nil || !bytes.Equal(got, data) || string(rest) != "trailer" {
				t.Fatalf("seed %d: got %d bytes of %d, then %.20q, and %v", seed, len(got), len(data), rest, err)
			}
		})
	}
}

// compare fails unless we accept just what the standard library does, with the same result.
func compare(t *testing.T, packed []byte) {
	want, wantErr := io.ReadAll(flate.NewReader(bytes.NewReader(packed)))
	withEachLoop(func() {
		got, _, err := inflate(bytes.NewReader(packed), 4096, 100_000)
		if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
			t.Fatalf("%x: got %d bytes and %v, want %d and %v", packed, len(got), err, len(want), wantErr)
		}
	})
}

func TestAgreesOnDamagedInput(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 60 {
		whole := deflate(t, 6, sample(random, random.IntN(1<<(6+random.IntN(8)))))
		for range 30 {
			packed := bytes.Clone(whole)
			packed[random.IntN(min(len(packed), 1<<random.IntN(14)))] ^= 1 << random.IntN(8)
			compare(t, packed)
		}
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	data := sample(rand.New(rand.NewPCG(2, 0)), 3000)
	for _, level := range []int{0, 6} {
		packed := deflate(t, level, data[:40], data[40:])
		for cut := range packed {
			got, _, err := inflate(bytes.NewReader(packed[:cut]), 4096, 4096)
			if !errors.Is(err, io.ErrUnexpectedEOF) || !bytes.HasPrefix(data, got) {
				t.Fatalf("level %d, cut at %d: got %d bytes and %v", level, cut, len(got), err)
			}
		}
	}
}

func TestGivesWhatWasFlushedWithoutWaiting(t *testing.T) {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, 6)
	r := new(Reader)
	r.Reset(bufio.NewReader(&packed)) // to ask it for more than was flushed is to get io.EOF, and fail
	got := make([]byte, 100)
	for _, line := range []string{"first line\n", "second line\n", "first line\n"} {
		_, _ = io.WriteString(w, line)
		_ = w.Flush()
		n, err := r.Read(got)
		if err != nil || string(got[:n]) != line {
			t.Fatalf("got %q and %v, want %q", got[:n], err, line)
		}
	}
}

func FuzzInflate(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 0))
	for size := 1; size < 5000; size *= 2 {
		f.Add(deflate(f, 6, sample(random, size)))
	}
	f.Fuzz(compare)
}

func BenchmarkInflate(b *testing.B) {
	random := rand.New(rand.NewPCG(4, 0))
	var data []byte
	for i := range 100_000 {
		data = fmt.Appendf(data, "%d,user%x@example.com,SKU-%d,%d.99\n", i, random.IntN(1e6), random.IntN(1000), random.IntN(100))
	}
	packed, out := deflate(b, 6, data), make([]byte, 384<<10)
	measure := func(open func(*bufio.Reader) io.Reader) func(*testing.B) {
		return func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				r := open(bufio.NewReaderSize(bytes.NewReader(packed), 64<<10))
				if _, err := io.CopyBuffer(struct{ io.Writer }{io.Discard}, r, out); err != nil {
					b.Fatal(err)
				}
			}
		}
	}
	b.Run("standard", measure(func(source *bufio.Reader) io.Reader { return flate.NewReader(source) }))
	r := new(Reader)
	withEachLoop(func() {
		b.Run("ours", measure(func(source *bufio.Reader) io.Reader {
			r.Reset(source)
			return r
		}))
	})
}
