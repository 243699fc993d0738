//go:build unix

package main

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func freeAddress(t *testing.T) string { return fmt.Sprint("127.0.0.1:", testkit.FreePort(t)) }

func startServer(t *testing.T, dir, address string, args ...string) *exec.Cmd {
	cmd := exec.Command("uniques", append([]string{"serve", "--data", dir, "--listen", address}, args...)...)
	testkit.Must(t, cmd.Start())
	t.Cleanup(func() { kill(cmd) })
	testkit.Eventually(t, "the server listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return cmd
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

func TestKilledUnderLoad(t *testing.T) {
	const kills, batchEvents = 20, 20
	ctx, dir, address := t.Context(), t.TempDir(), freeAddress(t)
	server, c, modes := startServer(t, dir, address), client.New("http://"+address, ""), []string{"approx", "exact"}
	for _, mode := range modes {
		_, err := c.PutStream(ctx, mode, api.StreamSettings{Mode: mode, By: []string{"page"}, ExactBelow: new(100_000)})
		testkit.Must(t, err)
	}
	var batches [2]atomic.Int64
	var stop atomic.Bool
	var senders sync.WaitGroup
	for sender := range 6 {
		senders.Go(func() {
			for !stop.Load() {
				var body []byte
				n := batches[sender%2].Add(1)
				for i := range batchEvents {
					body = fmt.Appendf(body, "{\"id\":\"u%d\",\"page\":%d}\n", n, i%4)
				}
				// A short pause, unlike the client's own, keeps the load up through each restart.
				for batch := (api.Batch{JSON: body, IdempotencyKey: fmt.Sprint(n)}); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
					if _, err := c.SendBatch(ctx, modes[sender%2], batch); err == nil {
						break
					}
				}
			}
		})
	}
	for range kills {
		before := batches[0].Load()
		testkit.Eventually(t, "batches are taken", func() bool { return batches[0].Load() > before+10 })
		time.Sleep(rand.N(20 * time.Millisecond))
		kill(server)
		server = startServer(t, dir, address)
	}
	stop.Store(true)
	senders.Wait()
	for i, mode := range modes {
		reply, err := c.Count(ctx, mode, api.CountQuery{By: "page"})
		testkit.Must(t, err)
		if n := batches[i].Load(); *reply.Total.Events != n*batchEvents || reply.Total.Uniques != n || *reply.Rows[3].Events != n*batchEvents/4 || reply.Rows[3].Uniques != n {
			t.Errorf("%s: %d events and %d uniques after %d batches", mode, *reply.Total.Events, reply.Total.Uniques, n)
		}
	}
	failure(t, "--server", "query", "exact", "--data", dir)
	testkit.Must(t, server.Process.Signal(syscall.SIGTERM))
	testkit.Must(t, server.Wait())
}

func TestKilledIngestCanBeRunAgain(t *testing.T) {
	const lines = 200_000
	path, address := filepath.Join(t.TempDir(), "events.csv"), freeAddress(t)
	text := []byte("id,time\n")
	for i := range lines {
		text = fmt.Appendf(text, "u%d,2026-07-01\n", i%1000)
	}
	testkit.Must(t, os.WriteFile(path, text, 0o600))
	startServer(t, t.TempDir(), address)
	c, args := client.New("http://"+address, ""), []string{"ingest", "s", path, "--server", "http://" + address}
	events := func() int64 {
		if reply, err := c.Count(t.Context(), "s", api.CountQuery{}); err == nil {
			return *reply.Total.Events
		}
		return 0
	}
	for range 4 {
		before, ingest := events(), exec.Command("uniques", args...)
		testkit.Must(t, ingest.Start())
		testkit.Eventually(t, "it has got on", func() bool { n := events(); return n > before || n == lines })
		kill(ingest)
	}
	if call(t, args...); events() != lines {
		t.Errorf("%d events", events())
	}
}

func TestTLSAndTokens(t *testing.T) {
	dir, address, source := t.TempDir(), freeAddress(t), httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer source.Close()
	key, err := x509.MarshalPKCS8PrivateKey(source.TLS.Certificates[0].PrivateKey)
	testkit.Must(t, err)
	both := filepath.Join(t.TempDir(), "both.pem")
	testkit.Must(t, os.WriteFile(both, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: source.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	t.Setenv("UNIQUES_ADMIN_TOKEN", "a")
	startServer(t, dir, address, "--tls-cert", both, "--tls-key", both)
	for token, status := range map[string]int{"a": 0, "": 401} {
		c := &client.Client{Server: "https://" + address, Token: token, HTTP: source.Client()}
		if _, err := c.Streams(t.Context()); client.StatusOf(err) != status || (err == nil) != (status == 0) {
			t.Errorf("token %q: %v", token, err)
		}
	}
}
