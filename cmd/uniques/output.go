package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/outfile"
	"github.com/uniques-dev/uniques/internal/report"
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

func (f *outputFlags) style(w io.Writer) report.Style {
	style := report.Style{Columns: terminalColumns(w)}
	if f.json {
		style.Format = report.JSON
	} else if f.csv {
		style.Format = report.CSV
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
