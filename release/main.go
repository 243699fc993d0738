// Command release builds the archives of a release, and their checksums. Run it from the module's folder:
//
//	go run ./release -version v1.0.0
package main

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const mainPackage = "github.com/uniques-dev/uniques/cmd/uniques"

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

type release struct {
	version, out string
	// time is the last commit's, so that the same source and Go give the same bytes.
	time time.Time
}

func main() {
	var r release
	flag.StringVar(&r.version, "version", "", "the version to stamp (default: from git describe)")
	flag.StringVar(&r.out, "out", "dist", "the folder for the archives and SHA256SUMS")
	targets := flag.String("targets", allTargets, "the systems to build for")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := r.build(strings.Split(*targets, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// git returns nothing outside a repository.
func git(args ...string) string {
	out, _ := exec.Command("git", args...).Output()
	return strings.TrimSpace(string(out))
}

// runGo returns what the command writes to standard output.
func runGo(env []string, args ...string) (string, error) {
	var problems strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &problems
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s%s", strings.Join(args, " "), err, out, &problems)
	}
	return string(out), nil
}

func (r *release) build(targets []string) error {
	r.version = cmp.Or(r.version, git("describe", "--tags", "--always", "--dirty"), "dev")
	seconds, _ := strconv.ParseInt(git("log", "-1", "--format=%ct"), 10, 64)
	r.time = time.Unix(cmp.Or(seconds, time.Now().Unix()), 0).UTC()
	stage, err := os.MkdirTemp("", "uniques-release-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(stage) }() // it is only scratch
	if err := r.gather(stage); err != nil {
		return err
	}
	if err := os.MkdirAll(r.out, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		name, archive, err := r.pack(stage, target)
		if err == nil {
			err = os.WriteFile(filepath.Join(r.out, name), archive, 0o666)
		}
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(r.out, name))
	}
	return os.WriteFile(filepath.Join(r.out, "SHA256SUMS"), sums, 0o666)
}

// gather puts in stage what every archive has.
func (r *release) gather(stage string) error {
	for _, path := range strings.Split(git("ls-files", "LICENSE", "README.md", "docs", "examples", "release/uniques.service"), "\n") {
		content, err := os.ReadFile(path)
		if err != nil {
			return fmt.Errorf("run it in the top folder of a git clone: %w", err)
		}
		info, err := os.Stat(path)
		to := filepath.Join(stage, strings.TrimPrefix(path, "release/"))
		if err := cmp.Or(err, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
			return err
		}
		if err := os.WriteFile(to, content, info.Mode()); err != nil {
			return err
		}
	}
	// A test writes these, which keeps their libraries out of the binary.
	_, err := runGo([]string{fmt.Sprint("SOURCE_DATE_EPOCH=", r.time.Unix())}, "test", mainPackage, "-count=1", "-run", "^TestManPagesAndCompletions$", "-args", "-manual", stage)
	return err
}

// pack builds one binary, and returns its archive.
func (r *release) pack(stage, target string) (name string, archive []byte, err error) {
	system, arch, ok := strings.Cut(target, "/")
	if !ok {
		return "", nil, fmt.Errorf("-targets: %q is not one such as linux/amd64", target)
	}
	binary, ending, write := "uniques", ".tar.gz", writeTarball
	if system == "windows" {
		binary, ending, write = "uniques.exe", ".zip", writeZip
	}
	binary = filepath.Join(stage, binary)
	env := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch, "GOAMD64=v1", "GOARM64=v8.0"}
	licences, err := notices(env)
	if err := cmp.Or(err, os.WriteFile(filepath.Join(stage, noticesFile), licences, 0o666)); err != nil {
		return "", nil, err
	}
	if _, err := runGo(env, "build", "-trimpath", "-ldflags", "-s -w -X main.version="+r.version, "-o", binary, mainPackage); err != nil {
		return "", nil, err
	}
	top := fmt.Sprintf("uniques-%s-%s-%s", r.version, system, arch)
	files, err := readFiles(stage, top)
	if err == nil {
		archive, err = write(files, r.time)
	}
	return top + ending, archive, cmp.Or(err, os.Remove(binary))
}
