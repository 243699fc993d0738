package redisstore

import (
	"net/url"
	"strconv"
	"testing"

	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestClusterAnnouncesAddressesAndItsCertificateHasAName(t *testing.T) {
	t.Parallel()
	both := certificate(t, "localhost")
	node := testkit.StartRedis(t, "--tls-port", "{spare}", "--tls-cert-file", both, "--tls-key-file", both, "--tls-ca-cert-file", both, "--tls-auth-clients", "no",
		"--cluster-enabled", "yes", "--tls-cluster", "yes", "--cluster-announce-ip", "127.0.0.1", "--cluster-port", strconv.Itoa(testkit.FreePort(t)))
	node.Do("cluster", "addslotsrange", 0, slots-1)
	testkit.Eventually(t, "the Cluster is up", func() bool { return node.Says("cluster_state:ok", "cluster", "info") })
	rest := ":" + node.Client.ConfigGet(t.Context(), "tls-port").Val()["tls-port"] + "?ca=" + url.PathEscape(both)
	s := open(t, "rediss://localhost"+rest, Options{})
	testkit.Must(t, put(t, s, 3, "x"))
	if !has(t, s, 3, "x") {
		t.Error("the write is lost")
	}
	_, err := tryOpen(t, "rediss://127.0.0.1"+rest, Options{})
	wantError(t, err, "certificate")
}

func TestServiceThatLacksACommandIsRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	for command, verdict := range map[string]string{"wait": "it has no WAIT", "evalsha": "it does not run scripts", "eval": "it does not run scripts"} {
		server := testkit.StartRedis(t, "--rename-command", command, "other")
		if command == "wait" {
			open(t, "redis://"+server.Address, Options{}) // so opening it again needs no write
		}
		_, err := tryOpen(t, "redis://"+server.Address, Options{Replicas: 1})
		wantError(t, err, verdict)
	}
}

// The manual says that a Cluster serves nothing while some slots have no primary, unless it is told otherwise.
func TestFullCoverage(t *testing.T) {
	t.Parallel()
	node := testkit.StartRedis(t, "--cluster-enabled", "yes", "--cluster-port", "{spare}")
	node.Do("cluster", "addslotsrange", 0, slots-1)
	testkit.Eventually(t, "the Cluster is up", func() bool { return node.Says("cluster_state:ok", "cluster", "info") })
	s := open(t, "redis://"+node.Address, Options{})
	testkit.Must(t, put(t, s, 3, "x"))
	node.Do("cluster", "delslots", slots-1)
	testkit.Eventually(t, "the Cluster is down", func() bool { return node.Says("cluster_state:fail", "cluster", "info") })
	wantError(t, put(t, s, 3, "y"), "CLUSTERDOWN")
	node.Do("config", "set", "cluster-require-full-coverage", "no")
	testkit.Eventually(t, "the other slots are served", func() bool { return has(t, s, 3, "x") })
}
