//go:build unix

package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestClusterExample(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bash", "ps", "redis-server", "redis-cli"} {
		testkit.Program(t, program)
	}
	var dir string
	var ports []string
	script := func(verb string) (string, error) {
		cmd := exec.Command("bash", filepath.Join(testkit.Root(), "examples", "cluster", "cluster.sh"), verb, dir)
		cmd.Env = append(os.Environ(), "REDIS_PORTS="+strings.Join(ports[:6], " "), "BUS_PORTS="+strings.Join(ports[6:12], " "), "SERVER_PORTS="+strings.Join(ports[12:], " "))
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	// Another test may take a port before the script does.
	for output := "already in use"; strings.Contains(output, "already in use"); {
		for dir, ports = filepath.Join(t.TempDir(), "a cluster"), nil; len(ports) < 14; {
			if port := strconv.Itoa(testkit.FreePort(t)); !slices.Contains(ports, port) {
				ports = append(ports, port)
			}
		}
		var err error
		if output, err = script("start"); err != nil && !strings.Contains(output, "already in use") {
			t.Fatal(output)
		}
	}
	t.Cleanup(func() { _, _ = script("stop") }) // in case of a failure below
	first, second := client.New("http://127.0.0.1:"+ports[12], ""), client.New("http://127.0.0.1:"+ports[13], "")
	_, err := first.PutStream(t.Context(), "site", api.StreamSettings{})
	testkit.Must(t, err)
	_, err = second.Send(t.Context(), "site", "", api.Event{"id": "ann"}, api.Event{"id": "ann"})
	testkit.Must(t, err)
	if reply, err := first.Count(t.Context(), "site", api.CountQuery{}); err != nil || *reply.Total.Events != 2 || reply.Total.Uniques != 1 {
		t.Errorf("%+v, %v", reply.Total, err)
	}
	if output, err := script("start"); err == nil || !strings.Contains(output, "running already") {
		t.Errorf("a second start: %s", output)
	}
	if output, err := script("stop"); err != nil {
		t.Fatal(output)
	}
	// Listening on a port shows that it was given up, without calling whoever may have it now.
	for _, port := range ports {
		testkit.Eventually(t, "port "+port+" is free", func() bool {
			listener, err := net.Listen("tcp", "127.0.0.1:"+port)
			return err == nil && listener.Close() == nil
		})
	}
}
