package httpapi

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/engine/backup"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

type unscannable struct{ store.Store }

func (unscannable) Snapshot(context.Context, ...store.Pass) error {
	return errors.New("the disk has failed")
}

func TestBackup(t *testing.T) {
	fetch := func(s store.Store, token string) ([]byte, error) {
		listening := httptest.NewServer(newServer(t, s, auth.Tokens{Read: "r", Admin: "a"}, io.Discard))
		defer listening.Close()
		var file bytes.Buffer
		err := client.New(listening.URL, token).Backup(t.Context(), &file)
		return file.Bytes(), err
	}
	whole, err := fetch(storetest.NewMemory(1), "a")
	if err != nil {
		t.Fatal(err)
	}
	if file, err := backup.Open(t.Context(), bytes.NewReader(whole), int64(len(whole))); err != nil || file.Keys != 1 {
		t.Errorf("got %+v, %v; want the one stream", file, err)
	}
	if _, err := fetch(storetest.NewMemory(1), "r"); client.StatusOf(err) != http.StatusForbidden || !strings.Contains(err.Error(), "admin token") {
		t.Errorf("with the read token: %v", err)
	}
	if _, err := fetch(unscannable{storetest.NewMemory(1)}, "a"); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("with a store that fails after the status is sent: %v", err)
	}
}
