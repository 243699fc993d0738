// Package xlsx reads one sheet of a workbook as CSV, by its stored values.
//
// It streams, and keeps a large table of strings on disk, so that a workbook of
// any size stays within the memory cap. Libraries load the whole archive.
package xlsx

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/uniques-dev/uniques/internal/memory/spill"
)

const (
	// Magic starts a zip archive, and so a workbook.
	Magic = "PK\x03\x04"
	// MaxUnpackedBytes bounds all the parts of a workbook together.
	MaxUnpackedBytes = 1 << 30
	// maxPackingRatio bounds a part larger than maxIndexBytes. Real sheets pack about 10 to 1.
	maxPackingRatio = 200
	// maxIndexBytes bounds the parts that are read whole: the list of sheets, and the styles.
	maxIndexBytes = 16 << 20
)

type workbook struct {
	parts map[string]*zip.File // by lower-case name

	Properties struct {
		From1904 string `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		ID    string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
	Links []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:"Type,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
}

// Open returns the sheet with this name or number, or else the first visible one that has cells.
func Open(ctx context.Context, archive io.ReaderAt, size int64, name string, temp *spill.File) (*Sheet, error) {
	w, err := openWorkbook(archive, size)
	if err != nil {
		return nil, err
	}
	sheet := &Sheet{ctx: ctx, from1904: w.Properties.From1904 == "1" || w.Properties.From1904 == "true"}
	var part string
	var all []string
	for i, listed := range w.Sheets {
		target := w.target(func(id, _ string) bool { return id == listed.ID })
		all = append(all, listed.Name)
		switch {
		case name != "":
			if strings.EqualFold(listed.Name, name) || part == "" && name == fmt.Sprint(i+1) {
				sheet.Name, part = listed.Name, target
			}
		case listed.State != "" && listed.State != "visible" || !w.hasValues(target):
		case part == "":
			sheet.Name, part = listed.Name, target
		default:
			sheet.Others = append(sheet.Others, listed.Name)
		}
	}
	if part == "" && name != "" {
		return nil, fmt.Errorf("no sheet %q; the sheets are %s", name, strings.Join(all, ", "))
	}
	if part == "" {
		return sheet, nil
	}
	if sheet.styles, err = w.readStyles(); err != nil {
		return nil, err
	}
	if sheet.strings, err = w.readStrings(ctx, temp); err != nil {
		return nil, err
	}
	sheet.tokens, err = w.tokens(part)
	return sheet, err
}

func openWorkbook(archive io.ReaderAt, size int64) (*workbook, error) {
	files, err := zip.NewReader(archive, size)
	if err != nil {
		return nil, damaged(err)
	}
	w := &workbook{parts: map[string]*zip.File{}}
	// The zip reader fails on a part that is longer than it claims, so the claims can be trusted.
	var total uint64
	for _, file := range files.File {
		unpacked := min(file.UncompressedSize64, MaxUnpackedBytes+1)
		if total += unpacked; total > MaxUnpackedBytes || unpacked > maxIndexBytes && unpacked/maxPackingRatio > file.CompressedSize64 {
			return nil, fmt.Errorf("the workbook unpacks past the limit of 1 GiB, or of %d times its size; save the sheet as CSV", maxPackingRatio)
		}
		w.parts[strings.ToLower(file.Name)] = file
	}
	if w.parts["xl/workbook.xml"] == nil {
		return nil, errors.New("this is a zip archive, but not an .xlsx workbook; pipe it through unzip -p")
	}
	if err := decodePart(w, "xl/workbook.xml", w); err != nil {
		return nil, err
	}
	return w, decodePart(w, "xl/_rels/workbook.xml.rels", w)
}

// target returns the name of the first linked part that matches, or "".
func (w *workbook) target(matches func(id, kind string) bool) string {
	for _, link := range w.Links {
		if matches(link.ID, path.Base(link.Type)) {
			if absolute, ok := strings.CutPrefix(link.Target, "/"); ok {
				return absolute
			}
			return path.Join("xl", link.Target)
		}
	}
	return ""
}

// hasValues leaves a damaged sheet to fail when it is read.
func (w *workbook) hasValues(part string) bool {
	t, err := w.tokens(part)
	for err == nil {
		var token xml.Token
		token, err = t.next()
		if start, ok := token.(xml.StartElement); ok && (start.Name.Local == "v" || start.Name.Local == "is") {
			return true
		}
	}
	return !errors.Is(err, io.EOF)
}

func (w *workbook) open(name string) (io.Reader, error) {
	file := w.parts[strings.ToLower(name)]
	if file == nil {
		return nil, damaged(fmt.Errorf("the part %q is missing", name))
	}
	r, err := file.Open() // it holds nothing that must be closed
	if err != nil {
		return nil, damaged(err)
	}
	return r, nil
}

func decodePart[T workbook | styleSheet](w *workbook, name string, into *T) error {
	r, err := w.open(name)
	if err != nil {
		return err
	}
	if err = xml.NewDecoder(io.LimitReader(r, maxIndexBytes)).Decode(into); err == nil {
		_, err = io.Copy(io.Discard, r) // the checksum is tested only at the end
	}
	if err != nil {
		return damaged(fmt.Errorf("%s: %w", name, err))
	}
	return nil
}

// damaged keeps only the cause's text: a part that is cut off must not pass for the end of a sound one.
func damaged(err error) error {
	return errors.New("the workbook is damaged or cut off: " + err.Error())
}
