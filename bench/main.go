//go:build unix

// Command bench runs uniques beside its peers on the same data and cores,
// checks that the answers agree, and prints time, peak memory and ratios.
//
//	go run ./bench                 # all but the longest
//	go run ./bench -only 'count/'  # by name
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// bench is the settings of one run.
type bench struct {
	dir     string // generated data, kept between runs
	uniques string
	binary  string // measured in place of a fresh build
	runs    int
	scale   float64
	skip    *regexp.Regexp // peers to leave out
	fastest []string       // the rows of the closing table
}

// A workload prints its rows of the table.
type workload struct {
	name string
	run  func(b *bench) error
	long bool // runs only when it is asked for by its whole name
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == measureFlag {
		measureChild(os.Args[2])
		return
	}
	var b bench
	flag.StringVar(&b.dir, "dir", filepath.Join(os.TempDir(), "uniques-bench"), "folder for the generated data")
	flag.IntVar(&b.runs, "runs", 5, "runs of each command, of which the median counts; slow peers get fewer")
	flag.Float64Var(&b.scale, "scale", 1, "share of the full sizes, for a quick check of the answers")
	flag.StringVar(&b.binary, "binary", "", "measure this build of uniques, such as an earlier release")
	only := flag.String("only", "", "run the workloads whose names match this pattern")
	flag.Func("skip", "leave out the peers whose names match this `pattern`", func(text string) (err error) {
		b.skip, err = regexp.Compile(text)
		return err
	})
	example := flag.Bool("example", false, "print examples/access.log and stop")
	chart := flag.String("chart", "", "print the first table of this Markdown `page` as a chart in SVG, and stop")
	flag.Parse()
	if *chart != "" {
		if err := writeChart(os.Stdout, *chart); err != nil {
			log.Fatal("bench: ", err)
		}
		return
	}
	if *example {
		writeExampleLog(os.Stdout)
		return
	}
	if err := b.runAll(*only); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (b *bench) runAll(only string) error {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(b.dir, 0o755); err != nil {
		return err
	}
	b.uniques = filepath.Join(b.dir, "uniques")
	build := exec.Command("go", "build", "-o", b.uniques, "github.com/uniques-dev/uniques/cmd/uniques")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if b.binary != "" {
		build = exec.Command("cp", b.binary, b.uniques)
	}
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build uniques: %w: %s", err, output)
	}
	printVersions()
	fmt.Println("| Work | Tool | Result | MB | Our speed | Our memory |\n|---|---|--:|--:|--:|--:|")
	for _, w := range slices.Concat(floorWorkloads, countWorkloads, fieldWorkloads, dedupWorkloads, streamWorkloads, exactWorkloads, audienceWorkloads, seenWorkloads, campaignWorkloads, allowWorkloads, eraseWorkloads, scaleWorkloads, dashboardWorkloads, respWorkloads) {
		if w.long && only != w.name || !pattern.MatchString(w.name) {
			continue
		}
		if err := w.run(b); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	if len(b.fastest) > 0 {
		fmt.Println("\n| Work | Our time | Our MB | Fastest peer | Its time | Our speed | Our memory |\n|---|--:|--:|---|--:|--:|--:|")
		fmt.Println(strings.Join(b.fastest, "\n"))
	}
	return nil
}

func (b *bench) scaled(n int) int { return max(int(float64(n)*b.scale), 1) }

func printVersions() {
	for _, command := range []string{
		"duckdb --version", `python3 -c "import chdb; print(chdb.engine_version)"`, `python3 -c "import polars; print(polars.__version__)"`,
		"sort --version", "mawk -W version", "goaccess --version", "redis-server --version",
	} {
		output, _ := exec.Command("sh", "-c", command+" 2>/dev/null | head -n 1").Output()
		if len(output) > 0 {
			fmt.Printf("%s: %s", command, output)
		}
	}
	fmt.Println()
}
