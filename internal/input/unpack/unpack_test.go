package unpack

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"

	"github.com/uniques-dev/uniques/internal/memory/spill"
	"github.com/uniques-dev/uniques/internal/testkit"
)

var gzipped, zipped, tarred = testkit.Gzipped, testkit.Zipped, testkit.Tarred

// ids is the text that the tools xz, bzip2, lz4, pzstd, zip and tar packed into testdata.
func ids() string {
	var text strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&text, "id%d\n", i*i%997)
	}
	return text.String()
}

func testdata(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func zstded(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }

// walk returns name=text for each file, and each warning in brackets.
func walk(t testing.TB, inputs []Input, options Options) (string, error) {
	var got []string
	options.Temp = spill.New("")
	defer options.Temp.Close()
	options.Warn = func(name, message string) { got = append(got, "["+name+": "+message+"]") }
	if options.MemoryBytes == 0 {
		options.MemoryBytes = 256 << 20
	}
	w := NewWalker(t.Context(), inputs, options)
	defer w.Close()
	for {
		file, err := w.Next()
		if errors.Is(err, io.EOF) {
			return strings.Join(got, " "), nil
		} else if err != nil {
			return "", err
		}
		text, err := io.ReadAll(file.Content)
		file.Close()
		if err != nil {
			return "", fmt.Errorf("%s: %w", file.Name, err)
		}
		got = append(got, file.Name+"="+string(text))
	}
}

func asPipe(data string) []Input { return []Input{{"f", strings.NewReader(data)}} }

func asFile(data string) []Input {
	return []Input{{"f", io.NewSectionReader(strings.NewReader(data), 0, int64(len(data)))}}
}

// expect reads data as a file and as a pipe, on one thread and on several. A want that starts with ! is part of the error.
func expect(t *testing.T, data string, options Options, want string) {
	t.Helper()
	trickle := []Input{{"f", iotest.HalfReader(strings.NewReader(data))}}
	for i, inputs := range [][]Input{asPipe(data), asFile(data), trickle, asFile(data), asPipe(data)} {
		options.Threads, options.Live = 1+i/2*3, i == 4
		got, err := walk(t, inputs, options)
		message, wantsError := strings.CutPrefix(want, "!")
		if wantsError && (err == nil || !strings.Contains(err.Error(), message)) || !wantsError && (err != nil || got != want) {
			t.Errorf("reading %d of %.40q: got %.200q and %v, want %.200q", i, data, got, err, want)
			return
		}
	}
}

func TestReadsWhatToolsWrite(t *testing.T) {
	for _, name := range []string{"one.xz", "blocks.xz", "sha256.xz", "ids.bz2", "ids.lz4", "pzstd.zst"} {
		data := testdata(t, name)
		expect(t, data, Options{}, "f="+ids())
		expect(t, data+data, Options{Binary: true}, "f="+ids()+ids())
	}
	expect(t, testdata(t, "one.xz")+"\x00\x00\x00\x00"+testdata(t, "blocks.xz"), Options{}, "f="+ids()+ids())
	expect(t, testdata(t, "bzip2.zip"), Options{}, "f/ids.txt="+ids())
	expect(t, testdata(t, "v7.tar.gz"), Options{}, "f/ids.txt="+ids())
}

func TestGzip(t *testing.T) {
	var named bytes.Buffer
	w := gzip.NewWriter(&named)
	w.Name, w.Comment, w.Extra = "name", "comment", []byte("extra")
	_, _ = w.Write([]byte("a"))
	testkit.Must(t, w.Close())
	expect(t, named.String()+gzipped("")+gzipped("b"), Options{}, "f=ab")
	expect(t, gzipped("a")+strings.Repeat("\x00", 100_000), Options{}, "f=a")
	expect(t, gzipped("a")+"\x00\x00"+gzipped("b"), Options{}, "f=ab")
	expect(t, gzipped("a")+"\x00b\n", Options{}, "!damaged: something else follows")
	expect(t, gzipped(zstded(gzipped("a"))), Options{}, "f=a")
	expect(t, gzipped(gzipped(gzipped(gzipped("a")))), Options{}, "!more than 3 times")
}

func TestEntries(t *testing.T) {
	files := []string{
		"./a.csv", "1", "logs/b.log.gz", gzipped("2"), "logs/.DS_Store", "3", "__MACOSX/logs/b", "4", ".pm2/c[1].csv", "5",
		"in.zip", zipped("d.csv", "6", "e.txt", "7"), "fake.zip", "8",
	}
	for _, archive := range []string{zipped(files...), tarred(files...), gzipped(tarred(files...))} {
		for patterns, want := range map[string]string{
			"":             "f/a.csv=1 f/logs/b.log.gz=2 f/.pm2/c[1].csv=5 f/in.zip/d.csv=6 f/in.zip/e.txt=7 f/fake.zip=8",
			"*.csv":        "f/a.csv=1 f/.pm2/c[1].csv=5 f/in.zip/d.csv=6",
			"logs/ a.csv":  "f/a.csv=1 f/logs/b.log.gz=2",
			"b.log*":       "f/logs/b.log.gz=2",
			"c[1].csv":     "f/.pm2/c[1].csv=5",
			"in.zip":       "f/in.zip/d.csv=6 f/in.zip/e.txt=7",
			"in.zip/e.txt": "f/in.zip/e.txt=7",
			".DS*":         "f/logs/.DS_Store=3",
			"csv":          "!f: no file in the archive matches --entry csv; it has a.csv, logs/b.log.gz",
		} {
			expect(t, archive, Options{Entries: strings.Fields(patterns)}, want)
		}
	}
}

func TestOddArchives(t *testing.T) {
	var linked bytes.Buffer
	w := tar.NewWriter(&linked)
	testkit.Must(t, w.WriteHeader(&tar.Header{Name: "d/", Typeflag: tar.TypeDir}))
	testkit.Must(t, w.WriteHeader(&tar.Header{Name: "soft", Linkname: "a", Typeflag: tar.TypeSymlink}))
	testkit.Must(t, w.WriteHeader(&tar.Header{Name: "hard", Linkname: "a", Typeflag: tar.TypeLink}))
	testkit.Must(t, w.Close())
	workbook := zipped("xl/workbook.xml", "")
	deep := zipped("2", tarred("3", zipped("a", "1")))
	for data, want := range map[string]string{
		tarred("a", "1") + strings.Repeat("\x00", 512) + tarred("b", "2"): "f/a=1 f/b=2",
		tarred("a", "1") + linked.String():                                "f/a=1 [f/hard: passed over, since it is only another name for a]",
		tarred("a", "1") + strings.Repeat("x", 600):                       "!tar archive is damaged",
		zipped("../../\x1b[2J\n\u202e\xff", "1"):                          `f/\x1b[2J\n\u202e\xff=1`,
		zipped(`dir\`, "", `dir\名.csv`, "1", "empty", ""):                 "f/dir/名.csv=1 f/empty=",
		zipped():                              "[f: the archive has no files]",
		zipped(".env", "1"):                   "[f: the archive has only hidden files, which --entry can choose: .env]",
		zipped("book", workbook):              "f/book=" + workbook,
		zipped("[Content_Types].xml", "<a/>"): "!not an .xlsx workbook",
		zipped("META-INF/manifest.xml", ""):   "!OpenDocument",
		testdata(t, "encrypted.zip"):          "!f/ids.txt: it is encrypted",
		deep:                                  "f/2/3/a=1",
		zipped("1", deep):                     "!f/1/2/3: archives are nested more than 3 deep",
	} {
		expect(t, data, Options{}, want)
	}
}

func TestBinaryDataThatStartsWithAMagicNumber(t *testing.T) {
	for _, magic := range []string{gzipMagic, zipMagic, zstdMagic, "\x50\x2a\x4d\x18", "\x04\x22\x4d\x18", lz4LegacyMagic} {
		data := (magic + "\x00\x00\x00\x00\x00\x00")[:8] + strings.Repeat("\x07\x00\x00\x00\x00\x00\x00\x00", 100)
		expect(t, data, Options{Binary: true}, "f="+data)
	}
}

func TestMemoryHungryArchivesAreRefused(t *testing.T) {
	small := Options{MemoryBytes: 8 << 20}
	wide := zstdMagic + "\x00\x88\x09\x00\x00a" // a window of 128 MiB, and one byte
	expect(t, wide, Options{}, "f=a")
	expect(t, wide, small, "!zstd archive needs a window of 128 MiB")
	expect(t, zstded("a")+wide, small, "!zstd archive needs a window of 128 MiB")
	expect(t, testdata(t, "window64.xz"), small, "!xz archive needs a window of 64 MiB")
	expect(t, testdata(t, "one.xz")+testdata(t, "window64.xz"), small, "!raise --memory to 1088MiB")

	var many bytes.Buffer
	w := zip.NewWriter(&many)
	for range 500 {
		_, err := w.CreateRaw(&zip.FileHeader{Name: "a", CompressedSize64: 1000})
		testkit.Must(t, err)
	}
	testkit.Must(t, w.Close())
	expect(t, many.String(), Options{MemoryBytes: 64 << 10}, "!lists more files than the memory cap allows")
	expect(t, many.String(), Options{}, "!its files overlap")
}

func samples(t testing.TB) map[string]string {
	text := ids()[:700]
	return map[string]string{
		"gzip": gzipped(text), "zstd": testdata(t, "pzstd.zst"), "xz": testdata(t, "blocks.xz"), "lz4": testdata(t, "ids.lz4"),
		"zip": zipped("a", text, "b", text), "tar": tarred("a", "1", "b", "2"), "tar.gz": gzipped(tarred("a", text, "b", text)),
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	for kind, data := range samples(t) {
		first := 16 // a shorter start may be just text, or a whole skippable frame
		if kind == "tar" {
			first = 265
		}
		for cut := first; cut < len(data); cut++ {
			if cut > 64 && cut < len(data)-64 && cut%(len(data)/40) != 0 && cut%tarBlockBytes != 0 {
				continue
			}
			inputs := [][]Input{asPipe(data[:cut]), asFile(data[:cut])}[cut/tarBlockBytes%2]
			got, err := walk(t, inputs, Options{Threads: 1 + cut%2})
			if err == nil || !strings.Contains(err.Error(), "cut off") || errors.Is(err, io.EOF) {
				t.Fatalf("%s cut at %d of %d: got %d bytes and %v", kind, cut, len(data), len(got), err)
			}
		}
	}
}

func TestDamageNeverChangesTheResult(t *testing.T) {
	for kind, data := range samples(t) {
		if kind == "tar" {
			continue // it has no checksum of its files
		}
		random := rand.New(rand.NewPCG(1, 0))
		want, err := walk(t, asFile(data), Options{})
		testkit.Must(t, err)
		for i := range 100 {
			broken, at := []byte(data), 16+random.IntN(len(data)-16)
			broken[at] ^= 1 << random.IntN(8)
			got, err := walk(t, asFile(string(broken)), Options{Threads: 1 + i%2, MemoryBytes: 64 << 20})
			if kind == "zip" { // a name has no checksum
				got, want = textsOf(got), textsOf(want)
			}
			if err == nil && got != want {
				t.Fatalf("%s damaged at %d: got %.80q", kind, at, got)
			}
		}
	}
}

func textsOf(listing string) (texts string) {
	for file := range strings.SplitSeq(listing, " f/") {
		texts += file[strings.LastIndexByte(file, '=')+1:]
	}
	return texts
}

func TestSideBySideGivesTheSameFiles(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	var inputs []Input
	var want []string
	var frames, whole string
	add := func(data, text string) {
		path := filepath.Join(t.TempDir(), "f")
		testkit.Must(t, os.WriteFile(path, []byte(data), 0o600))
		inputs, want = append(inputs, Input{Name: path}), append(want, path+text)
	}
	for _, size := range []int{300_000, 10, 150_000, 150_000, 0, 900_000} {
		noise := make([]byte, size)
		_, _ = random.Read(noise)
		text := "text" + string(noise) + strings.Repeat("a", size)
		frames, whole = frames+zstded(text), whole+text
		add(zstded(text), "="+text)
	}
	add(frames, "="+whole)
	add("plain", "=plain")
	add(gzipped(strings.Repeat(ids(), 100)), "="+strings.Repeat(ids(), 100))
	add(tarred("a", frames), "/a="+whole)
	for _, options := range []Options{{Threads: 1}, {Threads: 3}, {Threads: 2, MemoryBytes: 16 << 20}, {Threads: 4, MemoryBytes: 8 << 20}} {
		if got, err := walk(t, inputs, options); err != nil || got != strings.Join(want, " ") {
			t.Errorf("%+v: got %d bytes and %v", options, len(got), err)
		}
	}
}

func TestLaterFilesAndPartsAreBegunEarly(t *testing.T) {
	archive := tarred("a", testdata(t, "blocks.xz"), "b", gzipped("b"), "c", gzipped("c"), "d", gzipped("d"))
	w := NewWalker(t.Context(), asFile(archive), Options{Threads: 3, MemoryBytes: 64 << 20})
	file, err := w.Next()
	testkit.Must(t, err)
	if busy := len(w.slots); busy != 5 {
		t.Errorf("%d slots are in use, want three for blocks and two for files", busy)
	}
	_, err = io.Copy(io.Discard, file.Content)
	testkit.Must(t, err)
	file.Close()
	w.Close()
	if busy := len(w.slots); busy != 0 {
		t.Errorf("%d slots were not returned", busy)
	}
}

func TestRandomAccessOutlastsTheWalk(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	testkit.Must(t, os.WriteFile(path, []byte(tarred("a", "first", "b", gzipped("second"))), 0o600))
	w := NewWalker(t.Context(), []Input{{Name: path}}, Options{Temp: spill.New("")})
	var sections []io.Reader
	for range 2 {
		file, err := w.Next()
		testkit.Must(t, err)
		defer file.Close()
		section, err := file.RandomAccess()
		testkit.Must(t, err)
		sections = append(sections, section)
	}
	w.Close()
	if got, err := io.ReadAll(io.MultiReader(sections...)); err != nil || string(got) != "firstsecond" {
		t.Errorf("got %q and %v", got, err)
	}
}

func FuzzWalk(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data string) {
		asOne, oneErr := walk(t, asPipe(data), Options{MemoryBytes: 16 << 20})
		asMany, manyErr := walk(t, asFile(data), Options{MemoryBytes: 16 << 20, Threads: 2})
		if asOne != asMany || (oneErr == nil) != (manyErr == nil) {
			t.Errorf("a pipe gives %.80q and %v, but a file %.80q and %v", asOne, oneErr, asMany, manyErr)
		}
	})
}
