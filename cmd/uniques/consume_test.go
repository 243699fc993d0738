//go:build unix

package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/connect/kafka/kafkatest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestConsumeIsKilled(t *testing.T) {
	const rounds, events, users = 6, 3000, 5000
	topic, data, address := kafkatest.NewTopic(t, 3), t.TempDir(), freeAddress(t)
	server, c := startServer(t, data, address), client.New("http://"+address, "")
	counted := func() int64 {
		if reply, err := c.Count(t.Context(), "site", api.CountQuery{}); err == nil {
			return *reply.Total.Events
		}
		return 0
	}
	produce := func(round int) {
		var records []*kgo.Record
		for i := round * events; i < (round+1)*events; i++ {
			records = append(records, &kgo.Record{Partition: int32(i % 3), Value: fmt.Appendf(nil, `{"user":%d}`, i%users)})
		}
		topic.Produce(records...)
	}
	args := "consume site --id user --mode exact --brokers " + strings.Join(topic.Brokers, ",") + " --topic " + topic.Name
	for round := range rounds {
		// With a group of its own, it need not wait until Kafka misses the one before.
		consumer, output := exec.Command("uniques", strings.Fields(fmt.Sprintf("%s --server http://%s --group g%d", args, address, round))...), new(bytes.Buffer)
		consumer.Stdout = output
		testkit.Must(t, consumer.Start())
		t.Cleanup(func() { kill(consumer) })
		produce(2 * round)
		// The last write of the consumer before may still arrive, so only this round's events show that this one has started.
		testkit.Eventually(t, "some are counted", func() bool { return counted() > int64(2*round*events) })
		if produce(2*round + 1); round < rounds-1 {
			kill(consumer)
			continue
		}
		kill(server)
		server = startServer(t, data, address)
		testkit.Eventually(t, "all are counted", func() bool { return counted() >= 2*rounds*events })
		testkit.Must(t, consumer.Process.Signal(os.Interrupt))
		if err := consumer.Wait(); err != nil || !strings.HasPrefix(output.String(), "accepted ") {
			t.Errorf("after an interrupt: %v: %s", err, output)
		}
	}
	kill(server)
	produce(2 * rounds)
	expectRun(t, args+" --until-end --json --data "+data, fmt.Sprintf(`0 {"accepted":%d,"rejected":0,"empty":0,"lost":0}`, events))
	expectRun(t, "query site --json --data "+data, fmt.Sprintf(`0 "events":%d,"uniques":%d,`, (2*rounds+1)*events, users))
}

func TestConsumeLogsIn(t *testing.T) {
	https := httptest.NewTLSServer(nil) // for its certificate
	defer https.Close()
	dir, certificate := t.TempDir(), https.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	testkit.Must(t, err)
	for name, block := range map[string]*pem.Block{"cert": {Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}, "key": {Type: "PRIVATE KEY", Bytes: key}} {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(block), 0o600))
	}
	cluster := kafkatest.Fake(t, kfake.NumBrokers(1), kfake.SeedTopics(1, "t"), kfake.EnableSASL(),
		kfake.Superuser("PLAIN", "p", "secret"), kfake.Superuser("SCRAM-SHA-256", "s", "secret"), kfake.Superuser("SCRAM-SHA-512", "l", "secret"),
		kfake.TLS(&tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: tls.RequireAnyClientCert}))
	t.Setenv("UNIQUES_BROKERS", cluster.ListenAddrs()[0])
	t.Setenv("UNIQUES_KAFKA_PASSWORD", "secret")
	expand := strings.NewReplacer("TLS", fmt.Sprintf("--kafka-ca %[1]s/cert --kafka-cert %[1]s/cert --kafka-key %[1]s/key", dir)).Replace
	for _, c := range [][2]string{
		{"--kafka-user p TLS", "0 accepted 0"},
		{"--kafka-user s --kafka-sasl scram-sha-256 TLS", "0 accepted 0"},
		{"--kafka-user l --kafka-sasl SCRAM-SHA-512 TLS", "0 accepted 0"},
		{"--kafka-user p --kafka-password secret2 TLS", "1 password"},
		{"--kafka-user p --kafka-tls", "1 certificate"},
		{"--kafka-user p", "1 TLS"},
		{"--kafka-user p TLS --topic absent", `1 no Kafka topic "absent"`},
		{"--kafka-user p TLS --dead-letter absent", `1 no Kafka topic "absent"`},
		{"--kafka-user p TLS --id user", "1 cannot be added"},
		{"--kafka-user p --brokers " + freeAddress(t), "1 cannot reach Kafka"},
		{"--kafka-user p --brokers kafka://p:secret@127.0.0.1", "2 want HOST:PORT"},
		{"--kafka-user p --dead-letter t", "2 another topic"},
		{"--kafka-user p --kafka-sasl kerberos", "2 is not plain"},
		{"", "2 needs --kafka-user"},
	} {
		expectRun(t, "consume site --topic t --until-end --data "+filepath.Join(dir, "data")+" "+expand(c[0]), c[1])
	}
}
