//go:build unix

package main

import (
	"cmp"
	"flag"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/uniques-dev/uniques/internal/cli"
	"github.com/uniques-dev/uniques/internal/testkit"
)

var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

var rewrite = flag.Bool("rewrite", false, "put what the examples print into the docs")

// manualPages returns each page by its path.
func manualPages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(filepath.Join(testkit.Root(), "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(testkit.Root(), "README.md")) {
		text, err := os.ReadFile(path)
		testkit.Must(t, err)
		pages[path] = string(text)
	}
	return pages
}

// services are what the docs take to be running, by their usual addresses.
var services = map[string]func(t *testing.T) (address string){
	"localhost:6379": func(t *testing.T) string { return testkit.Redis(t) },
	"localhost:7001": func(t *testing.T) string { return testkit.StartCluster(t, 0).Nodes[0].Address },
	"localhost:9092": func(t *testing.T) string {
		broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(4, "user_visit"))
		testkit.Must(t, err)
		t.Cleanup(broker.Close)
		return broker.ListenAddrs()[0]
	},
}

// terminal runs the examples of one page. Servers get free ports.
type terminal struct {
	*testing.T
	dir, server string
	local       []string // what the docs say and what is run instead, in turn
}

func (t *terminal) run(command string) string {
	if command == "uniques serve &" {
		startServer(t.T, t.TempDir(), t.server)
		return ""
	}
	if command == "uniques serve --resp localhost:6380 &" {
		address := freeAddress(t.T)
		t.local = append(t.local, "localhost:6380", address)
		startServer(t.T, t.TempDir(), t.server, "--resp", address)
		testkit.Eventually(t, "the Redis port listens", func() bool {
			conn, err := net.Dial("tcp", address)
			return err == nil && conn.Close() == nil
		})
		return ""
	}
	if program, _, _ := strings.Cut(command, " "); program == "curl" || program == "redis-cli" {
		testkit.Program(t, program)
	}
	for usual, start := range services {
		if strings.Contains(command, usual) && !slices.Contains(t.local, usual) {
			t.local = append(t.local, usual, start(t.T))
		}
	}
	shell := exec.Command("sh", "-c", strings.NewReplacer(t.local...).Replace(command))
	shell.Dir, shell.Env = t.dir, append(os.Environ(), "no_proxy=*", "UNIQUES_SERVER=http://"+t.server)
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Errorf("$ %s: %v", command, err)
	}
	return string(output)
}

var step = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)`)

// Each "$ " line of a console block is run, and must print the lines below it.
func TestExamplesInTheDocs(t *testing.T) {
	pages := manualPages(t)
	if !consoleBlock.MatchString(pages[filepath.Join(testkit.Root(), "README.md")]) {
		t.Error("found no examples")
	}
	for path, page := range pages {
		t.Run(filepath.Base(path), func(t *testing.T) {
			term := &terminal{T: t, dir: t.TempDir(), server: freeAddress(t)}
			term.local = []string{"go run ./cmd/uniques", "uniques", "localhost:8647", term.server}
			testkit.Must(t, os.CopyFS(filepath.Join(term.dir, "examples"), os.DirFS(filepath.Join(testkit.Root(), "examples"))))
			printed := consoleBlock.ReplaceAllStringFunc(page, func(want string) string {
				got := "```console\n"
				for _, command := range step.FindAllStringSubmatch(want, -1) {
					got += command[0] + "\n" + term.run(command[1])
				}
				if got += "```"; got != want && !*rewrite {
					t.Errorf("got:\n%s\nwant:\n%s", got, want)
				}
				return got
			})
			if *rewrite {
				testkit.Must(t, os.WriteFile(path, []byte(printed), 0o600))
			}
		})
	}
}

var link = regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`)

func TestLinksInTheDocs(t *testing.T) {
	pages := manualPages(t)
	for path, page := range pages {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(match[1], filepath.Base(path)))
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(strings.TrimPrefix(match[2], "#"), "-", `\W+`) + `\W*$`)
			if _, err := os.Stat(target); err != nil || match[2] != "" && !heading.MatchString(pages[target]) {
				t.Errorf("%s: %s leads nowhere", filepath.Base(path), match[0])
			}
		}
	}
}

func TestEveryFlagIsInTheDocs(t *testing.T) {
	reference := strings.Join(slices.Collect(maps.Values(manualPages(t))), "\n")
	var check func(cmd *cobra.Command)
	check = func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if !regexp.MustCompile("--" + f.Name + "[` =]").MatchString(reference) {
				t.Errorf("%s --%s is not in the docs", cmd.CommandPath(), f.Name)
			}
		})
		for _, child := range cmd.Commands() {
			check(child)
		}
	}
	check(cli.NewRoot(""))
}
