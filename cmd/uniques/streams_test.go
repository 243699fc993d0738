package main

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestStreamsOfPublicDataEqualCount(t *testing.T) {
	data := "--data=" + t.TempDir()
	for _, f := range publicFiles(t) {
		file := slices.Concat([]string{f.path}, f.id)
		rows := []string{"--per", "day", "--by", f.ByField}
		exact, approx := countReply(t, slices.Concat([]string{"count"}, file, rows)...), countReply(t, slices.Concat([]string{"count", "--approx"}, file, rows)...)
		for _, mode := range []string{"exact", "approx"} {
			call(t, slices.Concat([]string{"ingest", mode + f.File, data, "--mode", mode, "--by", f.ByField}, file)...)
			got := countReply(t, append([]string{"query", mode + f.File, data}, rows...)...)
			if mode == "exact" && !reflect.DeepEqual(got.Rows, exact.Rows) || got.NoID != exact.NoID || len(got.Rows) != len(exact.Rows) {
				t.Errorf("%s, %s: the rows differ", f.File, mode)
			}
			want := map[string]api.Count{}
			for _, reply := range []api.CountReply{approx, exact} {
				for _, row := range append(reply.Rows, api.Row{Count: reply.Total}) {
					want[fmt.Sprint(row.Period, row.By, row.Exact)] = row.Count
				}
			}
			for _, row := range append(got.Rows, api.Row{Count: got.Total}) {
				if !reflect.DeepEqual(row.Count, want[fmt.Sprint(row.Period, row.By, row.Exact)]) || mode == "exact" && !row.Exact {
					t.Errorf("%s, %s: %+v", f.File, mode, row)
				}
			}
		}
	}
}

// elasticVisits reads the Elastic log without our reader: the address, day and path of each line.
func elasticVisits(t *testing.T) (path string, visits [][3]string) {
	path = filepath.Join(testkit.PublicData(t), "elastic-apache-combined.log.gz")
	file, err := os.Open(path)
	testkit.Must(t, err)
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	testkit.Must(t, err)
	for lines := bufio.NewScanner(text); lines.Scan(); {
		words := strings.Fields(lines.Text())
		day, err := time.Parse("[02/Jan/2006", words[3][:12])
		testkit.Must(t, err)
		page, _, _ := strings.Cut(words[6], "?")
		visits = append(visits, [3]string{words[0], day.Format(time.DateOnly), page})
	}
	return path, visits
}

func TestOverlapsAndCohortsOfPublicData(t *testing.T) {
	path, visits := elasticVisits(t)
	data := "--data=" + t.TempDir()
	call(t, "ingest", "s", data, "--mode", "exact", "--by", "path", path)
	seen, firstDay := map[[2]string]bool{}, map[string]string{}
	for _, v := range visits {
		seen[[2]string{v[0], v[1]}], seen[[2]string{v[0], v[2]}] = true, true
		if day, known := firstDay[v[0]]; !known || v[1] < day {
			firstDay[v[0]] = v[1]
		}
	}
	days := []string{"2015-05-17", "2015-05-18", "2015-05-19", "2015-05-20"}
	met, both := [4][4]int64{}, []string{}
	for ip, first := range firstDay {
		for i, day := range days {
			if seen[[2]string{ip, day}] {
				met[slices.Index(days, first)][i]++
			}
		}
		if seen[[2]string{ip, "/"}] && seen[[2]string{ip, "/favicon.ico"}] {
			both = append(both, ip)
		}
	}
	var reply api.CohortsReply
	testkit.Must(t, json.Unmarshal([]byte(call(t, "cohorts", "s", data, "--json")), &reply))
	for i, day := range days {
		if want := (api.Cohort{Period: day, Size: met[i][i], Returned: met[i][i+1:]}); !reflect.DeepEqual(reply.Cohorts[i], want) {
			t.Errorf("got %v, want %v", reply.Cohorts[i], want)
		}
	}
	got := strings.Fields(call(t, "sets", "members", data, "--all", "s,path=/", "--all", "s,path=/favicon.ico"))
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(both))) || len(both) == 0 {
		t.Errorf("got %d ids, want %d", len(got), len(both))
	}
}

func TestStreamEstimateEqualsRedis(t *testing.T) {
	path, visits := elasticVisits(t)
	db, data := redis.NewClient(&redis.Options{Addr: testkit.Redis(t)}), "--data="+t.TempDir()
	defer func() { _ = db.Close() }()
	var ids []any
	for _, v := range visits {
		ids = append(ids, v[0])
	}
	testkit.Must(t, db.PFAdd(t.Context(), "uv", ids...).Err())
	call(t, "ingest", "s", data, path)
	if got, want := countReply(t, "query", "s", data).Total, db.PFCount(t.Context(), "uv").Val(); got.Exact || got.Uniques != want {
		t.Errorf("got %+v, want %d", got, want)
	}
}
