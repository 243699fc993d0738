package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/render"
	"github.com/uniques-dev/uniques/internal/render/outfile"
)

// outputFlags say where and how a reply is written.
type outputFlags struct {
	path      string
	json, csv bool
}

func (f *outputFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "write JSON")
	cmd.Flags().BoolVar(&f.csv, "csv", false, "write CSV")
	cmd.MarkFlagsMutuallyExclusive("json", "csv")
	registerOutputPath(cmd, &f.path)
}

func registerOutputPath(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "output", "o", "", "write to this `file`, whole or not at all; .gz and .zst compress")
}

// inferFormat goes by the file's name where no format is given, and then returns its ending.
func (f *outputFlags) inferFormat() (ending string) {
	if !f.json && !f.csv {
		ending = endingOf(f.path)
		f.json, f.csv = ending == ".json", ending == ".csv"
	}
	return ending
}

// endingOf looks past that of a compression.
func endingOf(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst"))
}

// checkTarget keeps one who takes a flag for a switch from losing the input that follows it.
func checkTarget(flag, path, ending string) error {
	if path == "" || len(path) > 1 && path[0] == '-' {
		return wrongCall(fmt.Sprintf("--%s takes the name of a file to write, such as out%s", flag, ending))
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && endingOf(path) != ending {
		return wrongCall(fmt.Sprintf("--%s would write over %s; name a new file, or one that ends in %s", flag, path, ending))
	}
	return nil
}

func (f *outputFlags) style(w io.Writer) render.Style {
	style := render.Style{Columns: terminalColumns(w)}
	if f.json {
		style.Format = render.JSON
	} else if f.csv {
		style.Format = render.CSV
	}
	return style
}

// writeOutput has write fill a file, which appears only if all goes well, or else standard output.
func writeOutput(cmd *cobra.Command, path string, write func(w io.Writer) error) error {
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
