package main

import (
	"cmp"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/uniques-dev/uniques/internal/cli"
)

var manualDir = flag.String("manual", "", "keep the man pages and completions in this folder, as a release does")

// eachCommand visits a command and all below it.
func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, child := range cmd.Commands() {
		eachCommand(child, visit)
	}
}

func TestManPagesAndCompletions(t *testing.T) {
	dir, root := cmp.Or(*manualDir, t.TempDir()), cli.NewRoot("")
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	// Help is plain text, but is read as Markdown on its way to a man page.
	markup := regexp.MustCompile(`[*_\[\]<>\\]`)
	eachCommand(root, func(cmd *cobra.Command) {
		cmd.DisableAutoGenTag, cmd.Long = true, markup.ReplaceAllString(cmd.Long, `\$0`)
	})
	err := errors.Join(
		os.Mkdir(man, 0o777), doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "uniques", Manual: "uniques manual"}, man),
		os.Mkdir(completions, 0o777),
	)
	for shell, name := range map[string]string{"bash": "uniques.bash", "zsh": "_uniques", "fish": "uniques.fish", "powershell": "uniques.ps1"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(completions, name), []byte(call(t, "completion", shell)), 0o666))
	}
	page, unread := os.ReadFile(filepath.Join(man, "uniques-stream-create.1"))
	if err := errors.Join(err, unread); err != nil || !strings.Contains(string(page), "--exact-below") {
		t.Errorf("%v: %s", err, page)
	}
	if offered := call(t, cobra.ShellCompRequestCmd, "stream", "cr"); !strings.HasPrefix(offered, "create\t") {
		t.Errorf("completion offers %q", offered)
	}
}
