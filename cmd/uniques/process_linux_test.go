package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestPipePassesRecordsOnAtOnce(t *testing.T) {
	for _, c := range []struct {
		args  []string
		steps [][2]string // what is sent, and what must come out before more is
	}{
		{nil, [][2]string{{"a\n", "a\n"}, {"a\nb\nhal", "b\n"}, {"f\n", "half\n"}}},
		{[]string{"--id", "id"}, [][2]string{{"n,id\n", "n,id\n"}, {"1,a\n2,a\n\"3\n", "1,a\n"}, {"\",b\n", "\"3\n\",b\n"}}},
		{[]string{"--id", "id"}, [][2]string{{"{\"id\":1}\n", "{\"id\":1}\n"}, {"{\"id\":\"1\"}\n{\"id\":2}\n", "{\"id\":2}\n"}}},
	} {
		cmd := exec.Command("uniques", append([]string{"dedup"}, c.args...)...)
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		testkit.Must(t, cmd.Start())
		testkit.Must(t, out.(*os.File).SetReadDeadline(time.Now().Add(20*time.Second)))
		for _, step := range c.steps {
			_, _ = io.WriteString(in, step[0])
			got := make([]byte, len(step[1]))
			if _, err := io.ReadFull(out, got); err != nil || string(got) != step[1] {
				t.Errorf("after %q: %q, %v", step[0], got, err)
			}
		}
		testkit.Must(t, in.Close())
		testkit.Must(t, cmd.Wait())
	}
}

// manyIDs is more than fit at the smallest cap.
func manyIDs() []byte {
	var text []byte
	for i := range 400_000 {
		text = fmt.Appendf(text, "a.rather.long.address.of.somebody.%d@mail.example.com\n", i)
	}
	return text
}

func openFilesIn(pid int, dir string) (paths []string) {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, dir) {
			paths = append(paths, link)
		}
	}
	return paths
}

func TestSignalsLeaveNothingBehind(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		dir, tmp := t.TempDir(), t.TempDir()
		output := filepath.Join(dir, "out.txt")
		testkit.Must(t, os.WriteFile(output, []byte("old\n"), 0o600))
		cmd := exec.Command("uniques", "dedup", "--memory", "64MB", "--tmp", tmp, "-o", output)
		in, _ := cmd.StdinPipe()
		testkit.Must(t, cmd.Start())
		_, err := in.Write(manyIDs())
		testkit.Must(t, err)
		testkit.Eventually(t, "it spills to a private file", func() bool {
			info, err := os.Stat(strings.Join(openFilesIn(cmd.Process.Pid, tmp), ""))
			return err == nil && info.Size() > 0 && info.Mode().Perm() == 0o600
		})
		testkit.Must(t, cmd.Process.Signal(signal))
		if cmd.Wait() == nil {
			t.Errorf("%v: exit 0", signal)
		}
		beside, _ := os.ReadDir(dir)
		spilled, _ := os.ReadDir(tmp)
		if text, _ := os.ReadFile(output); string(text) != "old\n" || len(beside) != 1 || len(spilled) != 0 {
			t.Errorf("%v: the output is %.20q; left %v and %v", signal, text, beside, spilled)
		}
	}
}

func TestLimitsOfTheSystem(t *testing.T) {
	dir, ids := t.TempDir(), manyIDs()
	twice := bytes.Repeat(ids, 2)
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "f"), twice, 0o640))
	for _, c := range []struct {
		script, output string
		file           []byte
	}{
		// A limit on the size of files fails writes as a full disk does.
		{"ulimit -f 100; uniques dedup f -o f", "write f: file too large", twice},
		{"ulimit -f 100; uniques count f --memory 64MB --tmp .", "spill to .: file too large; give --tmp", twice},
		{"uniques count f -o /dev/full", "no space left", twice},
		{"ulimit -n 16; uniques count f --memory 64MB --by 1 --top 1 --csv", ",2,1,true", twice},
		{"ulimit -n 16; uniques dedup f --memory 64MB -o f && stat -c %a f", "kept 400,000, repeats 400,000, blocked 0, no id 0, skipped 0\n640", ids},
	} {
		shell := exec.Command("sh", "-c", c.script)
		shell.Dir = dir
		output, _ := shell.CombinedOutput()
		if text, _ := os.ReadFile(filepath.Join(dir, "f")); !strings.Contains(string(output), c.output) || !bytes.Equal(text, c.file) {
			t.Errorf("%s: %s; the file is as it should be: %v", c.script, output, bytes.Equal(text, c.file))
		}
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	var stderr bytes.Buffer
	cmd := exec.Command("uniques", "dedup")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(manyIDs()), &stderr
	out, _ := cmd.StdoutPipe()
	testkit.Must(t, cmd.Start())
	_, err := bufio.NewReader(out).ReadString('\n')
	testkit.Must(t, err)
	testkit.Must(t, out.Close())
	if _ = cmd.Wait(); stderr.Len() > 0 {
		t.Errorf("it said: %s", &stderr)
	}
}
