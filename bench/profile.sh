#!/bin/sh
# Makes cmd/uniques/default.pgo from the data that `go run ./bench` has generated.
set -eu
cd "$(dirname "$0")/.."
data=${1:-${TMPDIR:-/tmp}/uniques-bench}
log="count --per day --by path $data/2000000-access.log"
json="count --id user --by page --top 10 $data/2000000-events.jsonl"
export UNIQUES_PROFILE="count $data/20000000-uuids.txt
count $data/20000000-ints.txt
count --approx $data/20000000-uuids.txt
dedup --sort --memory 256MB $data/20000000-ints.txt -o /dev/null
$log
$log
$json
$json"
go test ./cmd/uniques -pgo=off -run '^$' -bench Commands -benchtime 2x -o "$data/profiled" -cpuprofile "$data/default.pgo"
cp "$data/default.pgo" cmd/uniques/default.pgo
