package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/report"
	"github.com/uniques-dev/uniques/internal/web"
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

// redirect points the output at the page, if one is wanted.
func (f *pageFlag) redirect(cmd *cobra.Command, output *outputFlags) error {
	if !cmd.Flags().Changed("html") {
		return nil
	}
	output.path = f.path
	return checkPictureFile("html", f.path)
}

// checkPictureFile keeps one who takes --html or --svg for a switch from losing the input that follows it.
func checkPictureFile(flag, path string) error {
	if path == "" || len(path) > 1 && path[0] == '-' {
		return wrongCall(fmt.Sprintf("--%s takes the name of a file to write, such as report.%[1]s", flag))
	}
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() && info.Size() > 0 && !strings.Contains(strings.ToLower(filepath.Base(path)), "."+flag[:3]) {
		return wrongCall(fmt.Sprintf("--%s would write over %s; name a new file, or one that ends in .%[1]s", flag, path))
	}
	return nil
}

// write writes the page, or else the count in the given style.
func (f *pageFlag) write(w io.Writer, style report.Style, title string, count *report.Count) error {
	if f.path == "" {
		return count.Write(w, style)
	}
	return web.WritePage(w, title, count)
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
