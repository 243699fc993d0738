package resp

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/internal/engine/backup"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/testkit"
)

var freeze = flag.Bool("freeze", false, "write the sample backup of the current format anew")

// sampleBackup has every form of stored value. Each write after the first to a key is a delta.
func sampleBackup(t *testing.T) []byte {
	server := start(t)
	server.dial().says(
		"SELECT 3", "+OK", "SETEX n 60 7", "+OK", "SET dense "+strings.Repeat("U", 9000), "+OK", "SETBIT dense 0 1", ":0",
		"SETBIT sparse 99999999 1", ":0", numbered("SADD set", 0, 200), ":200", "SREM set m7", ":1", "SADD set x", ":1",
		numbered("PFADD small", 0, 100), ":1", "PFADD small x", ":1", numbered("PFADD large", 0, 3000), ":1",
	)
	report, err := server.Engine.Storage(t.Context())
	if err != nil || len(report.Parts) != 1 || report.Parts[0].Kind != "keyspace" {
		t.Errorf("the storage report is %+v, %v", report, err)
	}
	var file bytes.Buffer
	testkit.Must(t, server.Engine.Backup(t.Context(), &file))
	return file.Bytes()
}

func TestBackupsOfEveryFormatHaveTheirKeys(t *testing.T) {
	backups, current := [][]byte{sampleBackup(t)}, filepath.Join("testdata", fmt.Sprintf("format%d.backup", store.FormatVersion))
	if *freeze {
		testkit.Must(t, os.WriteFile(current, backups[0], 0o600))
	}
	for version := 2; version <= store.FormatVersion; version++ {
		frozen, err := os.ReadFile(filepath.Join("testdata", fmt.Sprintf("format%d.backup", version)))
		testkit.Must(t, err)
		backups = append(backups, frozen)
	}
	for _, file := range backups {
		opened, err := backup.Open(t.Context(), bytes.NewReader(file), int64(len(file)))
		testkit.Must(t, err)
		restored := openStore(t, vfs.NewMem())
		testkit.Must(t, opened.Restore(t.Context(), restored))
		c := startOn(t, restored, Config{}).dial()
		c.says(
			"SELECT 3", "+OK", "DBSIZE", ":6", "GET n", "$7", "TTL n", ":60", "BITCOUNT dense 0 -2", ":35997", "BITPOS sparse 1", ":99999999",
			"SMISMEMBER set m6 m7 x", "*[:1 :0 :1]", numbered("SADD set", 0, 200), ":1",
			numbered("PFADD small x", 0, 100), ":0", numbered("PFADD large", 0, 3000), ":0", numbered("PFADD again", 0, 3000), ":1",
		)
		c.says("PFCOUNT large", c.do("PFCOUNT", "again").String())
	}
}
