package redisstore

import (
	"bytes"
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/testkit"
)

const someBin = "\x01g12345678"

func checkBin(t *testing.T, stored []byte, want map[string]string) records {
	t.Helper()
	before := bytes.Clone(stored)
	got, err := decodeRecords(someBin, stored)
	if err != nil || !maps.EqualFunc(got, want, func(a *[]byte, b string) bool { return string(*a) == b }) || !bytes.Equal(stored, before) {
		t.Fatalf("%q: %d records, %v; want %q, and the bin left as it was", before, len(got), err, want)
	}
	return got
}

// A bin holds what a plain map does. Each line is a frame, of records such as "name=bytes,".
func FuzzBinAppends(f *testing.F) {
	f.Add("a=1,b=2,a=3\nb=4,c=\n")
	f.Fuzz(func(t *testing.T, appends string) {
		var stored []byte
		want := map[string]string{}
		for line := range strings.Lines(appends) {
			payload := appendNonce(nil)
			for record := range strings.SplitSeq(line, ",") {
				rest, value, _ := strings.Cut(record, "=")
				payload, want[rest] = appendRecord(payload, rest, []byte(value)), want[rest]+value
			}
			stored = store.AppendFrame(stored, tagRecords, payload)
		}
		checkBin(t, checkBin(t, stored, want).encode(), want)
	})
}

// Any payload under a sound checksum is called damaged, or reads the same once it is written again.
func FuzzBinPayload(f *testing.F) {
	f.Add([]byte("12345678\x01a\x02bc\x01a\x01d"), []byte{})
	f.Add([]byte("12345678\x01a\xff\xff\xff\xff\x0f"), []byte{1})
	f.Fuzz(func(t *testing.T, payload, tail []byte) {
		held, err := decodeRecords(someBin, append(store.AppendFrame(nil, tagRecords, payload), tail...))
		if errors.Is(err, api.ErrDamaged) {
			return
		}
		testkit.Must(t, err)
		want := map[string]string{}
		for rest, value := range held {
			want[rest] = string(*value)
		}
		checkBin(t, held.encode(), want)
	})
}

func FuzzEntry(f *testing.F) {
	f.Add("group", "12345678")
	f.Add("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", "123456789")
	f.Fuzz(func(t *testing.T, group, name string) {
		key, wantBin := store.Key{Group: group, Name: name}, ""
		if len(name) > stemBytes {
			wantBin = entryOf(store.Key{Group: group, Name: name[:stemBytes]})
		}
		if got, err := keyOf(entryOf(key)); err != nil || got != key || binOf(entryOf(key)) != wantBin {
			t.Errorf("%s: %s, %v, in the bin %q", key, got, err, binOf(entryOf(key)))
		}
		// Any bytes, taken as an entry, have a bin only if they are a key.
		if _, err := keyOf(group); err != nil && binOf(group) != "" {
			t.Errorf("%q has a bin, but %v", group, err)
		}
	})
}
