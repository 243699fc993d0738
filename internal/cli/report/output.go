// Package report is where a command's result goes: standard output or a file, as a table, CSV,
// JSON or a web page, with warnings and a progress bar beside it. Package render does the drawing.
package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/cli/usage"
	"github.com/uniques-dev/uniques/internal/render"
	"github.com/uniques-dev/uniques/internal/render/outfile"
)

// Flags say where and how a reply is written.
type Flags struct {
	Path      string
	JSON, CSV bool
}

func (f *Flags) Register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.JSON, "json", false, "write JSON")
	cmd.Flags().BoolVar(&f.CSV, "csv", false, "write CSV")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	RegisterPath(cmd, &f.Path)
}

func RegisterPath(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "output", "o", "", "write to this `file`, whole or not at all; .gz and .zst compress")
}

// InferFormat goes by the file's name where no format is given, and then returns its ending.
func (f *Flags) InferFormat() (ending string) {
	if !f.JSON && !f.CSV {
		ending = EndingOf(f.Path)
		f.JSON, f.CSV = ending == ".json", ending == ".csv"
	}
	return ending
}

// EndingOf looks past that of a compression.
func EndingOf(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst"))
}

// CheckTarget keeps one who takes a flag for a switch from losing the input that follows it.
func CheckTarget(flag, path, ending string) error {
	if path == "" || len(path) > 1 && path[0] == '-' {
		return usage.WrongCall(fmt.Sprintf("--%s takes the name of a file to write, such as out%s", flag, ending))
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && EndingOf(path) != ending {
		return usage.WrongCall(fmt.Sprintf("--%s would write over %s; name a new file, or one that ends in %s", flag, path, ending))
	}
	return nil
}

func (f *Flags) Style(w io.Writer) render.Style {
	style := render.Style{Columns: TerminalColumns(w)}
	if f.JSON {
		style.Format = render.JSON
	} else if f.CSV {
		style.Format = render.CSV
	}
	return style
}

// ReplyStyle is Style for a reply that may be a list of ids.
func (f *Flags) ReplyStyle(cmd *cobra.Command, w io.Writer) render.Style {
	style := f.Style(w)
	style.JSONLines = EndingOf(f.Path) == ".jsonl" || EndingOf(f.Path) == ".ndjson"
	style.Warn = WarnOnce(cmd.ErrOrStderr())
	return style
}

// Write has write fill a file, which appears only if all goes well, or else standard output.
func Write(cmd *cobra.Command, path string, write func(w io.Writer) error) error {
	if path == "" || path == "-" {
		return write(cmd.OutOrStdout())
	}
	file, err := outfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := write(file); err != nil {
		return err
	}
	if err := cmd.Context().Err(); err != nil {
		return err
	}
	return file.Commit()
}
