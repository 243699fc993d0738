//go:build !race

// Package clients runs programs that were written for Redis, once against Redis and once against uniques.
package clients

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
	"github.com/uniques-dev/uniques/internal/serve/resp"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func startOurs(t *testing.T) (e *engine.Engine, port string) {
	e = engine.New(storetest.NewMemory(1), time.Now)
	server, err := resp.Open(t.Context(), resp.Config{Engine: e, Log: slog.New(slog.DiscardHandler)})
	testkit.Must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	served := make(chan error, 1)
	go func() { served <- server.Serve(t.Context(), listener) }()
	t.Cleanup(func() {
		testkit.Must(t, <-served)
		testkit.Must(t, server.Close())
	})
	return e, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// A session is given a port, and returns what it prints.
type session func(t *testing.T, port string) string

func run(t *testing.T, input string, args ...string) string {
	cmd := exec.CommandContext(t.Context(), testkit.Program(t, args[0]), args[1:]...)
	var messages strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &messages
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", args, err, output, &messages)
	}
	return string(output)
}

func prepared(t *testing.T, path string) string {
	if _, err := os.Stat(path); err != nil {
		testkit.Missing(t, path+", which prepare.sh makes,")
	}
	return path
}

func java(class string) session {
	return func(t *testing.T, port string) string {
		path := prepared(t, "../spring/target/classes") + string(filepath.ListSeparator) + "../spring/target/dependency/*"
		return run(t, "", "java", "-XX:TieredStopAtLevel=1", "-cp", path, class, port)
	}
}

func php(t *testing.T, port string) string {
	if !strings.Contains(run(t, "", "php", "-m"), "redis") {
		testkit.Missing(t, "phpredis")
	}
	return run(t, "", "php", "../php/main.php", port)
}

func python(t *testing.T, port string) string {
	return run(t, "", prepared(t, ".venv/bin/python"), "session.py", port)
}

func redisCLI(t *testing.T, port string) string {
	const script = "PFADD sketch ann bob cy\nECHO counted\nPFCOUNT sketch\nMULTI\nINCR n\nSETBIT bits 9 1\nEXEC\nMGET n none\nSELECT 2\nDBSIZE\n"
	printed := run(t, script, "redis-cli", "-p", port) + run(t, encoded("SADD", "set", "a"), "redis-cli", "-p", port, "--pipe")
	return strings.ReplaceAll(printed+run(t, "", "redis-cli", "-p", port, "--scan", "--pattern", "se*"), "\n", " ")
}

func encoded(args ...string) string {
	text := fmt.Sprintf("*%d\r\n", len(args))
	for _, arg := range args {
		text += fmt.Sprintf("$%d\r\n%s\r\n", len(arg), arg)
	}
	return text
}

func goRedis(t *testing.T, port string) string {
	ctx := context.Background()
	client := redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + port})
	defer func() { testkit.Must(t, client.Close()) }()
	client.PFAdd(ctx, "sketch", "ann", "bob", "cy")
	replies, err := client.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		tx.Incr(ctx, "n")
		tx.SetBit(ctx, "bits", 9, 1)
		tx.SAdd(ctx, "set", "a")
		tx.SMembers(ctx, "set")
		return nil
	})
	testkit.Must(t, err)
	return fmt.Sprintln("counted", client.PFCount(ctx, "sketch").Val(), replies, client.MGet(ctx, "n", "none"), client.Command(ctx).Val()["pfadd"].Arity)
}

func wantSame(t *testing.T, s session, port, part string) {
	theirs, ours := s(t, testkit.StartRedis(t).Port), s(t, port)
	if ours != theirs || !strings.Contains(ours, part) {
		t.Errorf("ours:\n%s\nRedis:\n%s\nwant both to have %q", ours, theirs, part)
	}
}

func TestClientsWithTheirDefaultSettings(t *testing.T) {
	for name, s := range map[string]session{
		"lettuce": java("LettuceSession"), "jedis": java("JedisSession"), "redis-py": python, "go-redis": goRedis, "redis-cli": redisCLI,
	} {
		t.Run(name, func(t *testing.T) {
			_, port := startOurs(t)
			wantSame(t, s, port, "counted 3")
		})
	}
}

func TestExamplesCountAsOnRedisAndFeedTheDashboard(t *testing.T) {
	for name, s := range map[string]session{"spring": java("example.Main"), "php": php} {
		t.Run(name, func(t *testing.T) {
			e, port := startOurs(t)
			feeds := map[string]string{"site": "uv:{page}:{date}", "app": "dau:{date}"}
			for stream, feed := range feeds {
				_, err := e.PutStream(t.Context(), stream, api.StreamSettings{Feed: []string{feed}})
				testkit.Must(t, err)
			}
			wantSame(t, s, port, "in three days, by bitmap: 300\non all three days: 100\n")
			for stream := range feeds {
				reply, err := e.Count(t.Context(), stream, api.CountQuery{})
				page := httptest.NewRecorder()
				server := httpapi.New(httpapi.Config{Engine: e, Log: slog.New(slog.DiscardHandler)})
				server.ServeHTTP(page, httptest.NewRequest("GET", "http://localhost/?stream="+stream, nil))
				if err != nil || reply.Total.Uniques != 300 || !strings.Contains(page.Body.String(), `"value">300<`) {
					t.Errorf("%s has %d visitors (%v), or its page, with the status %d, does not show 300", stream, reply.Total.Uniques, err, page.Code)
				}
			}
		})
	}
}
