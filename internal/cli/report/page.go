package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uniques-dev/uniques/internal/render"
	"github.com/uniques-dev/uniques/internal/serve/dashboard"
)

// PageFlag lets a count be written as a web page.
type PageFlag struct{ path string }

// Register must follow that of the outputFlags.
func (f *PageFlag) Register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "html", "", "write a chart and the table to this `file`, as one page that needs nothing else")
	for _, other := range []string{"json", "csv", "output"} {
		cmd.MarkFlagsMutuallyExclusive("html", other)
	}
}

// Resolve points the output at the page, if one is wanted. With no format given, the output's name decides.
func (f *PageFlag) Resolve(cmd *cobra.Command, output *Flags) error {
	if cmd.Flags().Changed("html") {
		output.Path = f.path
		return CheckTarget("html", f.path, ".html")
	}
	if output.InferFormat() == ".html" {
		f.path = output.Path
	}
	return nil
}

// Write writes the page, or else the count in the given style.
func (f *PageFlag) Write(w io.Writer, style render.Style, title string, count *render.Count) error {
	if f.path == "" {
		return count.Write(w, style)
	}
	return dashboard.WritePage(w, title, count)
}

// PageTitle says what was counted, and all that narrows it, since the page's reader has not seen the command.
func PageTitle(cmd *cobra.Command, subject string) string {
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

// NameOfFiles leaves out their folders, which are no business of a page's reader.
func NameOfFiles(paths []string) string {
	name := "standard input"
	if len(paths) > 0 && paths[0] != "-" {
		name = filepath.Base(paths[0])
	}
	if len(paths) > 1 {
		name += fmt.Sprintf(" and %d more", len(paths)-1)
	}
	return name
}
