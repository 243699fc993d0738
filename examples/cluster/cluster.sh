#!/usr/bin/env bash
# Starts a Redis Cluster of three primaries with a replica each, and two uniques servers that share it, all on loopback.
#
#   cluster.sh start [FOLDER]
#   cluster.sh stop [FOLDER]
#
# FOLDER (./uniques-cluster) keeps the data, the logs and the process ids. It needs uniques, redis-server and redis-cli.
set -euo pipefail

read -ra redis_ports <<<"${REDIS_PORTS:-7001 7002 7003 7004 7005 7006}"
read -ra bus_ports <<<"${BUS_PORTS:-17001 17002 17003 17004 17005 17006}"
read -ra server_ports <<<"${SERVER_PORTS:-8647 8648}"
folder=${2:-uniques-cluster}

fail() { echo "cluster.sh: $*" >&2; exit 1; }

# A process's start time is kept with its id, so that one that has since been given the id is left alone.
identity() { ps -o stat= -o lstart= -p "$1" | awk '$1 !~ /^Z/ { $1 = ""; print }'; }

is_running() {
  local pid started
  [ -f "$1" ] && { read -r pid; IFS= read -r started; } <"$1" && [ "$(identity "$pid")" = "$started" ]
}

# launch NAME READY COMMAND... waits until the command has logged READY.
launch() {
  local name=$1 ready=$2
  shift 2
  : >"$folder/$name.log"
  nohup "$@" >>"$folder/$name.log" 2>&1 </dev/null &
  { echo $!; identity $! || true; } >"$folder/$name.pid"
  until grep -q "$ready" "$folder/$name.log"; do
    is_running "$folder/$name.pid" || fail "$name did not start: $(tail -n 3 "$folder/$name.log")"
    sleep 0.1
  done
}

await() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    [ $SECONDS -lt $deadline ] || fail "the Cluster has not formed; see the logs in $folder"
    sleep 0.1
  done
}

ask() { redis-cli -h 127.0.0.1 -p "$@"; }
says() { [[ $(ask "${@:2}") =~ $1 ]]; }

form_cluster() {
  local i j
  for i in 0 1 2; do
    ask "${redis_ports[i]}" cluster addslotsrange $((i * 16384 / 3)) $(((i + 1) * 16384 / 3 - 1)) >/dev/null
  done
  for i in 0 1 2 3 4 5; do
    ask "${redis_ports[i]}" cluster set-config-epoch $((i + 1)) >/dev/null
    for ((j = 0; j < i; j++)); do
      ask "${redis_ports[i]}" cluster meet 127.0.0.1 "${redis_ports[j]}" "${bus_ports[j]}" >/dev/null
    done
  done
  for i in 0 1 2; do
    await says OK "${redis_ports[i + 3]}" cluster replicate "$(ask "${redis_ports[i]}" cluster myid)"
  done
}

start() {
  local program file i port url=
  for program in uniques redis-server redis-cli; do
    command -v $program >/dev/null || fail "$program is not on the PATH"
  done
  for file in "$folder"/*.pid; do
    ! is_running "$file" || fail "it is running already; stop it first"
  done
  trap stop EXIT
  for i in 0 1 2 3 4 5; do
    mkdir -p "$folder/redis-$i"
    launch "redis-$i" 'Ready to accept' redis-server --bind 127.0.0.1 --port "${redis_ports[i]}" --dir "$folder/redis-$i" --appendonly yes --save '' \
      --cluster-enabled yes --cluster-port "${bus_ports[i]}" --cluster-node-timeout 5000 --repl-diskless-sync-delay 0
    url+=${url:+,}127.0.0.1:${redis_ports[i]}
  done
  says cluster_slots_assigned:16384 "${redis_ports[0]}" cluster info || form_cluster
  for port in "${redis_ports[@]}"; do
    await says cluster_state:ok "$port" cluster info
    await says 'state=online|master_link_status:up' "$port" info replication
  done
  for port in "${server_ports[@]}"; do
    launch "uniques-$port" listening uniques serve --redis "redis://$url" --redis-replicas 1 --listen "127.0.0.1:$port"
    echo "http://127.0.0.1:$port"
  done
  trap - EXIT
}

# The servers go first, since they tidy the store as they stop.
stop() {
  local kind file
  for kind in uniques redis; do
    for file in "$folder/$kind"-*.pid; do
      if is_running "$file"; then kill "$(head -n 1 "$file")"; fi
    done
    for file in "$folder/$kind"-*.pid; do
      while is_running "$file"; do sleep 0.1; done
      rm -f "$file"
    done
  done
}

case ${1:-} in
start | stop) "$1" ;;
*) echo "usage: cluster.sh start|stop [FOLDER]" >&2; exit 2 ;;
esac
