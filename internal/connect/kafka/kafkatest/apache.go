package kafkatest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/internal/testkit"
)

// Broker is Apache Kafka itself, as one KRaft node on loopback, for the length of a test.
type Broker struct {
	Address string
	// Data is the folder with a folder for each partition.
	Data string

	t              *testing.T
	java, jars, at string
	process        *exec.Cmd
}

// The waits are short, so that a group forms, the cleaner runs and a killed node may come back within seconds.
const brokerSettings = `process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://%[1]s,CONTROLLER://%[2]s
advertised.listeners=PLAINTEXT://%[1]s
controller.listener.names=CONTROLLER
controller.quorum.voters=1@%[2]s
log.dirs=%[3]s
auto.create.topics.enable=false
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms=0
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=4000
log.cleaner.backoff.ms=200
log.cleaner.dedupe.buffer.size=4000000
log.index.size.max.bytes=100000
`

// StartBroker starts the broker whose jars are in the folder that UNIQUES_TEST_KAFKA_JARS names. pom.xml lists them.
func StartBroker(t *testing.T) *Broker {
	b := &Broker{t: t, jars: os.Getenv("UNIQUES_TEST_KAFKA_JARS"), at: t.TempDir()}
	if b.jars == "" {
		testkit.Missing(t, "Apache Kafka, in UNIQUES_TEST_KAFKA_JARS,")
	}
	b.java, b.Data = testkit.Program(t, "java"), filepath.Join(b.at, "data")
	b.Address = fmt.Sprint("127.0.0.1:", testkit.FreePort(t))
	settings := fmt.Sprintf(brokerSettings, b.Address, fmt.Sprint("127.0.0.1:", testkit.FreePort(t)), b.Data)
	testkit.Must(t, os.WriteFile(filepath.Join(b.at, "server.properties"), []byte(settings), 0o600))
	output, err := b.command("kafka.tools.StorageTool", "format", "--cluster-id", "dW5pcXVlcy10ZXN0LWthZg", "--config", "server.properties").CombinedOutput()
	if err != nil {
		t.Fatalf("format Kafka's folder: %v\n%s", err, output)
	}
	t.Cleanup(b.Kill)
	b.Start()
	return b
}

// command asks for the quick compiler and the simple collector, which halve the work of so short a run.
func (b *Broker) command(args ...string) *exec.Cmd {
	options := []string{"-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", filepath.Join(b.jars, "*")}
	cmd := exec.Command(b.java, append(options, args...)...)
	cmd.Dir = b.at
	testkit.EndWithTest(cmd)
	return cmd
}

// Start starts a broker that has been killed, with the same ports and data, and waits until it serves.
func (b *Broker) Start() {
	log, err := os.Create(filepath.Join(b.at, "log"))
	testkit.Must(b.t, err)
	b.process = b.command("kafka.Kafka", "server.properties")
	b.process.Stdout, b.process.Stderr = log, log
	testkit.Must(b.t, b.process.Start())
	testkit.Must(b.t, log.Close())

	client, err := kgo.NewClient(kgo.SeedBrokers(b.Address), kgo.MetadataMinAge(100*time.Millisecond))
	testkit.Must(b.t, err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(b.t.Context(), 3*time.Minute) // for a busy machine
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		brokers, err := kadm.NewClient(client).ListBrokers(ctx)
		if err == nil && len(brokers) == 1 {
			return
		}
	}
	text, _ := os.ReadFile(log.Name())
	b.t.Fatalf("Kafka did not start:\n%s", text)
}

// Kill ends the broker with no warning.
func (b *Broker) Kill() {
	if b.process != nil && b.process.Process != nil {
		_ = b.process.Process.Kill() // it may have ended
		_ = b.process.Wait()         // it reports the kill
	}
}
