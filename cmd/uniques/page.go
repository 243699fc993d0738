package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/render"
	"github.com/uniques-dev/uniques/internal/serve/dashboard"
)

// pageFlag lets a count be written as a web page.
type pageFlag struct{ path string }

// register must follow that of the outputFlags.
func (f *pageFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "html", "", "write a chart and the table to this `file`, as one page that needs nothing else")
	for _, other := range []string{"json", "csv", "output"} {
		cmd.MarkFlagsMutuallyExclusive("html", other)
	}
}

// settle points the output at the page, if one is wanted. With no format given, the output's name decides.
func (f *pageFlag) settle(cmd *cobra.Command, output *outputFlags) error {
	if cmd.Flags().Changed("html") {
		output.path = f.path
		return checkTarget("html", f.path, ".html")
	}
	if output.inferFormat() == ".html" {
		f.path = output.path
	}
	return nil
}

// write writes the page, or else the count in the given style.
func (f *pageFlag) write(w io.Writer, style render.Style, title string, count *render.Count) error {
	if f.path == "" {
		return count.Write(w, style)
	}
	return dashboard.WritePage(w, title, count)
}

// pageTitle says what was counted, and all that narrows it, since the page's reader has not seen the command.
func pageTitle(cmd *cobra.Command, subject string) string {
	var parts []string
	for _, name := range []string{"id", "where", "in", "not-in", "from", "to", "last", "rolling", "top"} {
		flag := cmd.Flags().Lookup(name)
		if flag == nil || !flag.Changed {
			continue
		}
		values, err := cmd.Flags().GetStringArray(name)
		if err != nil { // it takes one value
			values = []string{flag.Value.String()}
		}
		for _, value := range values {
			if name == "in" || name == "not-in" {
				value = filepath.Base(value)
			}
			parts = append(parts, strings.ReplaceAll(name, "-", " ")+" "+value)
		}
	}
	if len(parts) == 0 {
		return subject
	}
	return subject + " (" + strings.Join(parts, ", ") + ")"
}

// nameOfFiles leaves out their folders, which are no business of a page's reader.
func nameOfFiles(paths []string) string {
	name := "standard input"
	if len(paths) > 0 && paths[0] != "-" {
		name = filepath.Base(paths[0])
	}
	if len(paths) > 1 {
		name += fmt.Sprintf(" and %d more", len(paths)-1)
	}
	return name
}
