//go:build unix

package main

import (
	"maps"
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

// services are what the docs take to be running, by their usual addresses.
var services = map[string]func(t *testing.T) (address string){
	"localhost:6379": func(t *testing.T) string { return testenv.Redis(t) },
	"localhost:7000": func(t *testing.T) string { return testenv.StartCluster(t, 0).Nodes[0].Address },
	"localhost:9092": func(t *testing.T) string {
		broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(4, "user_visit"))
		must(t, err)
		t.Cleanup(broker.Close)
		return broker.ListenAddrs()[0]
	},
}

// Each "$ " line of a console block is run, and must print the lines below it. Servers get free ports.
func TestExamplesInTheDocs(t *testing.T) {
	pages := manualPages(t)
	if !consoleBlock.MatchString(pages["README.md"]) {
		t.Error("found no examples")
	}
	for name, page := range pages {
		t.Run(name, func(t *testing.T) {
			dir, address := t.TempDir(), freeAddress(t)
			must(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(testenv.Root(), "examples"))))
			local := []string{"go run ./cmd/uniques", "uniques", "localhost:8647", address}
			for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
				for _, step := range strings.Split("\n"+strings.TrimSuffix(block[1], "\n"), "\n$ ")[1:] {
					command, want, _ := strings.Cut(strings.ReplaceAll(step, "\\\n", ""), "\n")
					if command == "uniques serve &" {
						testenv.Program(t, "curl")
						startServer(t, t.TempDir(), address)
						continue
					}
					for usual, start := range services {
						if strings.Contains(command, usual) && !slices.Contains(local, usual) {
							local = append(local, usual, start(t))
						}
					}
					shell := exec.Command("sh", "-c", strings.NewReplacer(local...).Replace(command))
					shell.Dir, shell.Env = dir, append(os.Environ(), "no_proxy=*", "UNIQUES_SERVER=http://"+address)
					if got, err := shell.CombinedOutput(); strings.TrimSuffix(string(got), "\n") != want {
						t.Errorf("$ %s\n%s(%v) want:\n%s", command, got, err, want)
					}
				}
			}
		})
	}
}

func TestEveryFlagIsInTheDocs(t *testing.T) {
	reference := strings.Join(slices.Collect(maps.Values(manualPages(t))), "\n")
	var check func(cmd *cobra.Command)
	check = func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !regexp.MustCompile("--" + flag.Name + "[` ]").MatchString(reference) {
				t.Errorf("%s --%s is not in the docs", cmd.CommandPath(), flag.Name)
			}
		})
		for _, child := range cmd.Commands() {
			check(child)
		}
	}
	check(newRootCommand())
}
