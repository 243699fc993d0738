//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uniques-dev/uniques/internal/testenv"
)

var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

func manualPages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(testenv.Root(), "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.Base(path)] = string(text)
	}
	return pages
}

// Each "$ " line of a console block is run, and must print the lines below it.
func TestExamplesInTheDocs(t *testing.T) {
	ran := 0
	for name, page := range manualPages(t) {
		dir := t.TempDir()
		if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(testenv.Root(), "examples"))); err != nil {
			t.Fatal(err)
		}
		for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
			for _, step := range strings.Split("\n"+strings.TrimSuffix(block[1], "\n"), "\n$ ")[1:] {
				command, want, _ := strings.Cut(strings.ReplaceAll(step, "\\\n", ""), "\n")
				shell := exec.Command("sh", "-c", strings.ReplaceAll(command, "go run ./cmd/uniques", "uniques"))
				shell.Dir = dir
				if got, err := shell.CombinedOutput(); strings.TrimSuffix(string(got), "\n") != want {
					t.Errorf("%s: $ %s\n%s(%v) want:\n%s", name, command, got, err, want)
				}
				ran++
			}
		}
	}
	if ran == 0 {
		t.Error("found no examples")
	}
}

func TestEveryFlagIsInTheDocs(t *testing.T) {
	reference := manualPages(t)["commands.md"]
	var check func(cmd *cobra.Command)
	check = func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !regexp.MustCompile("--" + flag.Name + "[` ]").MatchString(reference) {
				t.Errorf("%s --%s is not in docs/commands.md", cmd.CommandPath(), flag.Name)
			}
		})
		for _, child := range cmd.Commands() {
			check(child)
		}
	}
	check(newRootCommand())
}
