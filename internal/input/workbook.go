package input

import (
	"bufio"
	"context"
	"fmt"

	"github.com/uniques-dev/uniques/internal/input/unpack"
	"github.com/uniques-dev/uniques/internal/input/xlsx"
)

// prepareWorkbook chooses a sheet, and reads it as the CSV that package xlsx makes of it.
func (r *Reader) prepareWorkbook(ctx context.Context, s *Source, file *unpack.File) error {
	archive, err := file.RandomAccess()
	if err != nil {
		return err
	}
	sheet, err := xlsx.Open(ctx, archive, archive.Size(), r.options.Sheet, r.options.Temp)
	if err != nil {
		return err
	}
	var choice string
	if len(sheet.Others) > 0 && r.options.Sheet == "" {
		if r.main != nil {
			return fmt.Errorf("the workbook has the sheets %q and %q, and half a list would let ids through; save the one you mean by itself", sheet.Name, sheet.Others)
		}
		choice = fmt.Sprintf("read the sheet %q alone; choose another of %q with --sheet", sheet.Name, sheet.Others)
		r.warn(s, choice)
	}
	s.isWorkbook = true
	options := r.options
	options.Format, options.Delimiter, options.Encoding, options.Live = CSV, ",", "", false
	if err = r.prepareText(ctx, s, bufio.NewReader(unpack.Sticky(ctx, sheet)), options, false); err != nil && choice != "" {
		err = fmt.Errorf("%w (%s)", err, choice)
	}
	return err
}
