//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// raceConsume reads the same events from a topic and from a file, each time into a new embedded store.
// The broker is kfake, in this process, so it shares the cores.
func raceConsume(b *bench) error {
	const partitions = 4
	visits := b.recentVisits(b.scaled(2e6), 6*day)
	broker, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(partitions, "visits"))
	if err != nil {
		return err
	}
	defer broker.Close()
	producer, err := kgo.NewClient(kgo.SeedBrokers(broker.ListenAddrs()...), kgo.DefaultProduceTopic("visits"))
	if err != nil {
		return err
	}
	defer producer.Close()
	var lines bytes.Buffer
	var produced kgo.FirstErrPromise
	for _, v := range visits {
		user := sketches.id(v.user)
		event := fmt.Appendf(nil, `{"user":%q,"page":%q,"time":%q}`, user, v.path(), v.time.Format(time.RFC3339))
		producer.Produce(background, &kgo.Record{Key: []byte(user), Value: event}, produced.Promise())
		lines.Write(append(event, '\n'))
	}
	file, data := filepath.Join(b.dir, "consume.jsonl"), filepath.Join(b.dir, "consume-data")
	defer func() { _ = errors.Join(os.Remove(file), os.RemoveAll(data)) }() // only space is at stake
	if err := errors.Join(produced.Err(), os.WriteFile(file, lines.Bytes(), 0o644)); err != nil {
		return err
	}

	// Both must give the same count for every day and page.
	var first []byte
	check := func(string) (string, error) {
		counts, err := exec.Command(b.uniques, "query", "s", "--data", data, "--per", "day", "--by", "page", "--json").Output()
		if first == nil {
			first = counts
		}
		if err == nil && (!bytes.Equal(counts, first) || !bytes.Contains(counts, fmt.Appendf(nil, `"total":{"events":%d,`, len(visits)))) {
			err = errors.New("the counts are not those of the events")
		}
		return "", err
	}
	into := func(name, args string) contender {
		command := fmt.Sprintf("rm -rf %s && exec ./uniques %s s --data %[1]s --id user --by page %[3]s > out", quoted(data), name, args)
		return contender{"uniques " + name, b.uniques, "sh -c " + quoted(command), check}
	}
	_, err = b.race(fmt.Sprintf("%d JSON events from %d partitions", len(visits), partitions),
		into("consume", "--until-end --topic visits --brokers "+strings.Join(broker.ListenAddrs(), ",")), into("ingest", quoted(file)))
	return err
}
