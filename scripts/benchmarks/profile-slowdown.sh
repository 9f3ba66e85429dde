# gmpbench profile: what it costs a server, two threads that only sleep and wake, and an idle process
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables
# PROFILE_ROUNDS is the number of pairs.
# shellcheck source=scripts/benchmarks/profile.bash
source "$root/scripts/benchmarks/profile.bash"

# start_counting CPUS ADDRESS [CONNECTIONS]: the service on those CPUs, and its load on the same ones.
start_counting() {
  head -c 8 /dev/zero >"$public/counter"
  chmod 666 "$public/counter"
  COUNTER=$public/counter taskset -c "$1" "${ordinary[@]}" "$public/service" "$2" &
  running=($!)
  sleep 0.3
  [[ ! -v 3 ]] || { taskset -c "$1" wrk -t1 -c"$3" -d1h "http://127.0.0.1:$port/" >/dev/null & running+=($!); }
  sleep 0.5
}

# slowdown WHAT CPUS ADDRESS [CONNECTIONS]
slowdown() {
  start_counting "${@:2}"
  local watch="$public/gmpbench profile --pid ${running[0]} --duration 1m"
  "$public/slowdown" "$public/counter" "${PROFILE_ROUNDS:-100}" "$watch" "${ordinary[*]} $watch" >"$1.json"
  end_jobs "${running[@]}"
  report '.[0] | to_entries[] | ["with", "without"][.key] as $privilege | [1, 3][.key] as $limit | .value |
    (map(.[0]) | sort | .[length / 10 | floor:length - (length / 10 | floor)] | mean) as $slower |
    (map(.[0]) | 1.96 * deviation / (length | sqrt)) as $margin |
    ($slower | at_most("'"$1"', \($privilege) privilege: % slower, ± \($margin | rounded)"; $limit)),
    (map(.[1]) | mean | shown("% of a core that gmpbench used"))' "$1.json"
}

# The same work under Go's execution tracer, in turns.
tracer() {
  local traced
  for _ in 1 2 3; do
    for traced in '' yes; do
      TRACE=$traced start_counting "${@:2}"
      od -An -tu8 "$public/counter" && sleep 1 && od -An -tu8 "$public/counter"
      end_jobs "${running[@]}"
    done | jq --slurp '100 * (1 - (.[3] - .[2]) / (.[1] - .[0]))'
  done >tracer.json
  report 'median | shown("'"$1"': % slower with the execution tracer")' tracer.json
}

# own_share WHAT LIMIT SETTING... COMMAND...: gmpbench's share of a core, after its start.
own_share() {
  local who watcher
  "${ordinary[@]}" "${@:3}" >/dev/null &
  local program=$!
  sleep 0.3
  for who in root user; do
    as $who sh -c 'echo $$ >"$0/watcher-$1" && exec "$0/gmpbench" profile --pid "$2" --duration 1m' "$public" $who $program >/dev/null 2>&1 &
    sleep 1.5
    watcher=$(<"$public/watcher-$who")
    { cat "/proc/$watcher/schedstat" && sleep 3 && cat "/proc/$watcher/schedstat"; } >own.json
    kill "$watcher" && { wait $! || true; }
    report '(.[3] - .[0]) / 3e7 | at_most("'"$1, as $who"': % of a core that gmpbench used"; '"$2"')' own.json
  done
  end_jobs $program
}

part() {
  prepare_profile
  local all=0-$(($(nproc) - 1)) address=127.0.0.1:$port
  slowdown 'one connection, on the CPU of its client' 0 "$address" 1
  slowdown '4 connections' "$all" "$address" 4
  slowdown '16 connections' "$all" "$address" 16
  slowdown 'two locked goroutines' 0 locked
  tracer 'one connection' 0 "$address" 1
  tracer 'two locked goroutines' 0 locked
  own_share 'an idle process' 1 "${subjects[-1]}" do-nothing 1m
  own_share '256 Ps' 3 GOMAXPROCS=256 "${subjects[-1]}" trickle 1m
}
