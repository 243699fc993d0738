package ingestcmd

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/uniques-dev/uniques/internal/cli/usage"
)

// KafkaFlags say which topic to use, and how to reach its brokers.
type KafkaFlags struct {
	brokers              []string
	Topic                string
	sasl, user, password string
	tls                  bool
	ca, cert, key        string
}

func (f *KafkaFlags) Register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.brokers, "brokers", nil, "Kafka brokers as `HOST:PORT`, with commas between them (default: UNIQUES_BROKERS)")
	flags.StringVar(&f.Topic, "topic", "", "the Kafka `topic`")
	flags.StringVar(&f.sasl, "kafka-sasl", "", "the SASL `mechanism`: plain, scram-sha-256 or scram-sha-512 (default: plain, with a user)")
	flags.StringVar(&f.user, "kafka-user", "", "the SASL user's `name` (default: UNIQUES_KAFKA_USER)")
	flags.StringVar(&f.password, "kafka-password", "", "the SASL `password` (default: UNIQUES_KAFKA_PASSWORD, which is the safer place)")
	flags.BoolVar(&f.tls, "kafka-tls", false, "reach the brokers over TLS")
	flags.StringVar(&f.ca, "kafka-ca", "", "trust the certificates in this `file`, in place of the system's; implies --kafka-tls")
	flags.StringVar(&f.cert, "kafka-cert", "", "show the brokers the certificate in this `file`; implies --kafka-tls")
	flags.StringVar(&f.key, "kafka-key", "", "the `file` with that certificate's key")
}

// Given reports whether the command line names brokers or a topic.
func (f *KafkaFlags) Given() bool { return len(f.brokers) > 0 || f.Topic != "" }

// Options fills in what the flags leave to the environment, and returns how a client connects.
func (f *KafkaFlags) Options() ([]kgo.Opt, error) {
	if fromEnvironment := os.Getenv("UNIQUES_BROKERS"); len(f.brokers) == 0 && fromEnvironment != "" {
		f.brokers = strings.Split(fromEnvironment, ",")
	}
	for name, setting := range map[string]*string{"SASL": &f.sasl, "USER": &f.user, "PASSWORD": &f.password, "CA": &f.ca, "CERT": &f.cert, "KEY": &f.key} {
		*setting = cmp.Or(*setting, os.Getenv("UNIQUES_KAFKA_"+name))
	}
	if len(f.brokers) == 0 || f.Topic == "" {
		return nil, usage.WrongCall("give --brokers HOST:PORT and --topic NAME")
	}
	for i, broker := range f.brokers {
		// It is not shown, since a URL may hold a password.
		f.brokers[i] = strings.TrimSpace(broker)
		if f.brokers[i] == "" || strings.ContainsAny(broker, "/@") {
			return nil, usage.WrongCall("--brokers: want HOST:PORT, with no scheme or user")
		}
	}
	options := []kgo.Opt{kgo.SeedBrokers(f.brokers...), kgo.ClientID("uniques")}
	if err := kgo.ValidateOpts(options...); err != nil {
		return nil, usage.WrongFlag("brokers", err)
	}
	if f.sasl != "" || f.user != "" || f.password != "" {
		mechanism, err := f.mechanism()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.SASL(mechanism))
	}
	if f.tls || f.ca != "" || f.cert != "" || f.key != "" {
		config, err := f.tlsConfig()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(config))
	}
	return options, nil
}

func (f *KafkaFlags) mechanism() (sasl.Mechanism, error) {
	if f.user == "" || f.password == "" {
		return nil, usage.WrongCall("SASL needs --kafka-user, and a password in UNIQUES_KAFKA_PASSWORD or --kafka-password")
	}
	switch strings.ToLower(f.sasl) {
	case "", "plain":
		return plain.Auth{User: f.user, Pass: f.password}.AsMechanism(), nil
	case "scram-sha-256":
		return scram.Auth{User: f.user, Pass: f.password}.AsSha256Mechanism(), nil
	case "scram-sha-512":
		return scram.Auth{User: f.user, Pass: f.password}.AsSha512Mechanism(), nil
	}
	return nil, usage.WrongFlag("kafka-sasl", fmt.Errorf("%.40q is not plain, scram-sha-256 or scram-sha-512", f.sasl))
}

func (f *KafkaFlags) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if (f.cert == "") != (f.key == "") {
		return nil, usage.WrongCall("--kafka-cert and --kafka-key go together")
	}
	if f.cert != "" {
		certificate, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, fmt.Errorf("--kafka-cert: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	if f.ca != "" {
		text, err := os.ReadFile(f.ca)
		config.RootCAs = x509.NewCertPool()
		if err == nil && !config.RootCAs.AppendCertsFromPEM(text) {
			err = errors.New("the file has no certificate in PEM")
		}
		if err != nil {
			return nil, fmt.Errorf("--kafka-ca: %w", err)
		}
	}
	return config, nil
}
