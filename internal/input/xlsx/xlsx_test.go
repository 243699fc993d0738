package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/internal/memory/spill"
	"github.com/uniques-dev/uniques/internal/testkit"
)

const sheetPart, stringsPart, stylesPart = "xl/one.xml", "xl/strings.xml", "xl/styles.xml"

func partsOf(rows, shared string) map[string]string {
	return map[string]string{
		"xl/workbook.xml": `<workbook><sheets><sheet name="One" id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="1" Target="one.xml"/>` +
			`<Relationship Type="x/sharedStrings" Target="strings.xml"/><Relationship Type="x/styles" Target="styles.xml"/></Relationships>`,
		sheetPart:   "<worksheet><sheetData>" + rows + "</sheetData></worksheet>",
		stringsPart: "<sst>" + shared + "</sst>",
		stylesPart:  `<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>`,
	}
}

func pack(t testing.TB, parts map[string]string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		testkit.Must(t, err)
		_, err = io.WriteString(w, parts[name])
		testkit.Must(t, err)
	}
	testkit.Must(t, archive.Close())
	return out.Bytes()
}

func read(t *testing.T, archive []byte) (string, error) {
	temp := spill.New("")
	defer temp.Close()
	sheet, err := Open(t.Context(), bytes.NewReader(archive), int64(len(archive)), "", temp)
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(sheet)
	return string(text), err
}

func inline(text string) string { return `<c t="inlineStr"><is><t>` + text + "</t></is></c>" }

func TestEscapes(t *testing.T) {
	for stored, want := range map[string]string{
		"a_x0041_":                "aA",
		"_x005F_x0041_":           "_x0041_",
		"_xD83D__xDE00_":          "😀",
		"_x0041__xd83d__xde01_":   "A😁",
		"_xD83D_ _xDE00__xD83D_.": "_xD83D_ _xDE00__xD83D_.",
	} {
		if got, err := read(t, pack(t, partsOf("<row>"+inline(stored)+"</row>", ""))); err != nil || got != want+"\n" {
			t.Errorf("%s: %q, %v; want %q", stored, got, err, want)
		}
	}
}

// Readers take io.EOF, however it is wrapped, for the end of a sound input.
func TestDamageIsNeverAnEnd(t *testing.T) {
	for name := range partsOf("", "") {
		parts := partsOf("<row>"+inline("a")+"</row>", "")
		misplaced := pack(t, parts)
		// In the archive's directory, a part's offset comes just before its name.
		binary.LittleEndian.PutUint32(misplaced[bytes.LastIndex(misplaced, []byte(name))-4:], 1<<20)
		parts[name] = ""
		for damage, archive := range map[string][]byte{"past the end": misplaced, "empty": pack(t, parts)} {
			if text, err := read(t, archive); err == nil || errors.Is(err, io.EOF) {
				t.Errorf("%s is %s: %q, %v", name, damage, text, err)
			}
		}
	}
}

func TestEveryChangedByteIsRefusedOrHarmless(t *testing.T) {
	archive := pack(t, partsOf(`<row><c t="s"><v>0</v></c><c s="1"><v>46204</v></c></row>`, "<si><t>a</t></si>"))
	for i := range archive {
		archive[i] ^= 1
		if text, err := read(t, archive); errors.Is(err, io.EOF) || err == nil && text != "a,2026-07-01\n" {
			t.Errorf("byte %d: %q, %v", i, text, err)
		}
		archive[i] ^= 1
	}
}

// Any text comes back as it was, whether it is stored in its cell as XML or in the table of strings as escapes.
func FuzzCells(f *testing.F) {
	f.Add("a,\"b\"\n<c>", "_x0041_😀\x00", uint8(2), int32(-7))
	f.Fuzz(func(t *testing.T, own, shared string, gap uint8, number int32) {
		if own == "" || shared == "" || len(own+shared) > 10_000 || !utf8.ValidString(shared) {
			return
		}
		var ownXML, sharedXML strings.Builder
		testkit.Must(t, xml.EscapeText(&ownXML, []byte(strings.ReplaceAll(own, "_", "_x005F_"))))
		if strings.ContainsRune(ownXML.String(), utf8.RuneError) {
			return // XML cannot hold it
		}
		for _, unit := range utf16.Encode([]rune(shared)) {
			fmt.Fprintf(&sharedXML, "_x%04X_", unit)
		}
		rowsBefore, columnsBetween := int(gap/25), int(gap%25)
		rows := fmt.Sprintf(`<row r="%d">%s<c r="%c1" t="s"><v>1</v></c><c><v>%d</v></c></row>`, 1+rowsBefore, inline(ownXML.String()), 'B'+columnsBetween, number)
		var want strings.Builder
		cells := slices.Concat([]string{own}, make([]string, columnsBetween), []string{shared, fmt.Sprint(number)})
		testkit.Must(t, csv.NewWriter(&want).WriteAll(append(make([][]string, rowsBefore), cells)))
		if got, err := read(t, pack(t, partsOf(rows, "<si><t/></si><si><t>"+sharedXML.String()+"</t></si>"))); err != nil || got != want.String() {
			t.Errorf("%q, %v; want %q", got, err, &want)
		}
	})
}

// Any XML is refused or gives sound CSV. A changed byte in the archive is then refused, or changes nothing.
func FuzzWorkbook(f *testing.F) {
	f.Add(`<row><c t="s"><v>0</v></c><c r="C1" s="1"><v>46204.5</v></c></row><row r="4"><c t="b"><v>1</v></c></row>`, "<si><r><t>a</t></r><rPh><t>b</t></rPh></si>", uint16(0), byte(0))
	f.Fuzz(func(t *testing.T, rows, shared string, at uint16, flip byte) {
		archive := pack(t, partsOf(rows, shared))
		text, err := read(t, archive)
		if errors.Is(err, io.EOF) {
			t.Fatalf("%v passes for an end", err)
		} else if err != nil {
			return
		}
		lines := csv.NewReader(strings.NewReader(text))
		lines.FieldsPerRecord = -1
		if _, err := lines.ReadAll(); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		archive[int(at)%len(archive)] ^= flip
		if again, err := read(t, archive); errors.Is(err, io.EOF) || err == nil && again != text {
			t.Errorf("%q became %q, %v", text, again, err)
		}
	})
}

func TestFormulas(t *testing.T) {
	for cell, want := range map[string]string{
		`<c><f>A1</f><v>7</v></c>`:          "7",
		`<c t="e"><f>A1</f><v>#N/A</v></c>`: "#N/A",
		`<c t="str"><f>A1</f><v></v></c>`:   "",
		`<c t="str"><f>A1</f></c>`:          NoStoredValue,
		`<c><f>A1</f><v/></c>`:              NoStoredValue,
		`<c><f t="shared" si="0"/></c>`:     NoStoredValue,
	} {
		if got, err := read(t, pack(t, partsOf("<row>"+cell+inline("x")+"</row>", ""))); err != nil || got != want+",x\n" {
			t.Errorf("%s: %+q, %v", cell, got, err)
		}
	}
}
