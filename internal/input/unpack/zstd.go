package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
)

// A zstd file is a series of frames, each of which can be decoded by itself. The
// library decodes them; this file finds where they end, so that several can be
// decoded at once. See RFC 8878.
//
//	frame: magic (4) | header | blocks | optional checksum (4)
//	block: size << 3 | type << 1 | is last (3) | data
const (
	zstdMagic          = "\x28\xb5\x2f\xfd"
	zstdSkippableMagic = "?\x2a\x4d\x18"

	// minPartBytes joins small frames, until there is enough work for a goroutine.
	minPartBytes = 256 << 10
	// maxLoadedFrameBytes is the plain size past which a frame is not even tried as a part to load.
	maxLoadedFrameBytes = 128 << 20
)

// zstdWindowBytes returns the window of the first frame, if that starts within head.
func zstdWindowBytes(head []byte) int64 {
	var header zstd.Header
	for header.Decode(head) == nil {
		if !header.Skippable {
			return frameWindowBytes(header)
		}
		head = head[min(int64(header.HeaderSize)+int64(header.SkippableSize), int64(len(head))):]
	}
	return 0
}

func frameWindowBytes(header zstd.Header) int64 {
	if header.SingleSegment {
		return int64(min(header.FrameContentSize, 1<<50))
	}
	return int64(header.WindowSize)
}

type zstdStream struct {
	layer      *layer
	hasStarted bool
	idle       chan *zstd.Decoder // kept for their windows
}

func newZstdReader(l *layer) io.Reader {
	z := &zstdStream{layer: l, idle: make(chan *zstd.Decoder, l.file.walker.options.Threads)}
	return &partsReader{layer: l, next: z.nextPart}
}

func (z *zstdStream) nextPart(loadBytes int64) (part, error) {
	if _, err := z.layer.packed.Peek(1); err != nil {
		return part{}, err
	}
	frames := &zstdFrames{packed: z.layer.packed, checkWindow: z.layer.checkWindow}
	if !z.hasStarted {
		// Most files are a single frame, which it would be a waste of memory to load.
		z.hasStarted, loadBytes = true, 0
	}
	var loaded bytes.Buffer
	for int64(loaded.Len()) < loadBytes && frames.windowBytes <= loadBytes && !frames.isLarge {
		_, err := io.CopyN(&loaded, frames, bufferBytes)
		if errors.Is(err, io.EOF) && frames.windowBytes <= loadBytes {
			return part{Reader: &zstdPart{stream: z, packed: &loaded}, isLoaded: true}, nil
		}
		if err != nil {
			break // it comes again, after what stands before it
		}
	}
	return part{Reader: &zstdPart{stream: z, packed: io.MultiReader(&loaded, frames)}}, nil //nolint:nilerr // see above
}

// zstdPart decodes some whole frames.
type zstdPart struct {
	stream  *zstdStream
	packed  io.Reader
	decoder *zstd.Decoder
}

func (p *zstdPart) Read(into []byte) (n int, err error) {
	if p.decoder == nil {
		if p.decoder, err = p.stream.takeDecoder(p.packed); err != nil {
			return 0, err
		}
	}
	n, err = p.decoder.Read(into)
	if errors.Is(err, io.EOF) {
		select {
		case p.stream.idle <- p.decoder:
		default:
		}
	}
	return n, err
}

// takeDecoder returns a decoder that starts no goroutine, and so needs no closing.
func (z *zstdStream) takeDecoder(packed io.Reader) (*zstd.Decoder, error) {
	// Given a bytes.Buffer, the library would decode it all at once, whatever it unpacks to.
	packed = struct{ io.Reader }{packed}
	select {
	case decoder := <-z.idle:
		return decoder, decoder.Reset(packed)
	default:
		return zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true),
			zstd.WithDecoderMaxWindow(uint64(max(z.layer.maxWindowBytes, zstd.MinWindowSize))))
	}
}

// zstdFrames passes on the packed bytes of one part, and ends where a frame does.
type zstdFrames struct {
	packed      *bufio.Reader
	checkWindow func(bytes int64) error

	windowBytes int64 // the largest so far
	isLarge     bool  // a frame says that it holds too much to load
	passed      int64
	left        int64 // bytes before the next header
	inFrame     bool
	hasChecksum bool
	err         error
}

func (f *zstdFrames) Read(p []byte) (int, error) {
	if f.left == 0 && f.err == nil {
		if f.inFrame {
			f.err = f.startBlock()
		} else {
			f.err = f.startFrame()
		}
	}
	if f.err != nil {
		return 0, f.err
	}
	n, err := f.packed.Read(p[:min(int64(len(p)), f.left)])
	f.left -= int64(n)
	f.passed += int64(n)
	if n == 0 && err != nil {
		f.err = f.explain(err)
	}
	return n, f.err
}

// explain words an early end itself, since the library takes some for the proper one.
func (f *zstdFrames) explain(err error) error {
	if errors.Is(err, io.EOF) {
		return cutOff("zstd")
	}
	return err
}

func (f *zstdFrames) startFrame() error {
	if f.passed >= minPartBytes {
		return io.EOF
	}
	if _, err := f.packed.Peek(1); err != nil {
		return err
	}
	// A header is asked for byte by byte, so as not to wait on a live pipe for more than it has.
	var header zstd.Header
	for n := len(zstdMagic); ; n++ {
		head, err := f.packed.Peek(n)
		if err != nil {
			return f.explain(err)
		}
		err = header.Decode(head)
		if err == nil {
			break
		}
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
	}
	f.left = int64(header.HeaderSize) + int64(header.SkippableSize)
	if header.Skippable {
		return nil
	}
	f.inFrame, f.hasChecksum = true, header.HasCheckSum
	f.isLarge = header.FrameContentSize > maxLoadedFrameBytes
	f.windowBytes = max(f.windowBytes, frameWindowBytes(header))
	return f.checkWindow(f.windowBytes)
}

func (f *zstdFrames) startBlock() error {
	const headerBytes, repeatedByte, checksumBytes = 3, 1, 4
	head, err := f.packed.Peek(headerBytes)
	if err != nil {
		return f.explain(err)
	}
	header := int64(head[0]) | int64(head[1])<<8 | int64(head[2])<<16
	f.left = headerBytes + header>>3
	if header>>1&3 == repeatedByte {
		f.left = headerBytes + 1
	}
	f.inFrame = header&1 == 0
	if !f.inFrame && f.hasChecksum {
		f.left += checksumBytes
	}
	return nil
}
