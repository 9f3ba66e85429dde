# wakeup, netpoll, locked-thread and coro against plain Go programs, and under a hog
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

# The first N of the CPUs that a stored run used.
cpus_of() { jq --raw-output --argjson count "$2" '.machine.pinned_cpus | split(",")[-$count:] | join(",")' "$1"; }

against_plain_wakeup() {
  local run metric
  for run in {01..20}; do
    measure "go-$run.json" --go "$go" --scenario wakeup
    taskset --cpu-list "$(cpus_of "go-$run.json" 2)" ./wakeup >"plain-$run.json"
  done
  for run in {1..5}; do measure "gmp-$run.json" --scenario wakeup; done
  for metric in p50_ns p99_ns; do
    report "figures(\"total\"; \"$metric\") | median
      | 100 * (. / $(report "map(.$metric) | median" plain-*.json) - 1) | fabs
      | at_most(\"wakeup, $metric: Go's distance from a plain program, %\"; 10)" go-*.json
  done
  report 'figures("total"; "p50_ns") | variation | at_most("wakeup, p50_ns: variation over 20 runs, %"; 3)' go-*.json
  report "figures(\"total\"; \"p50_ns\") | median
    | 100 * (. / $(report 'figures("total"; "p50_ns") | median' go-*.json) - 1) | fabs
    | at_most(\"wakeup, p50_ns: the model's distance from Go, %\"; 15)" gmp-*.json
}

against_go_test() {
  local scenario=$1 benchmark=$2 ns
  measure "$scenario.json" --go "$go" --scenario "$scenario"
  ns=$(taskset --cpu-list "$(cpus_of "$scenario.json" 1)" ./twins.test -test.bench "^Benchmark$benchmark\$" \
    -test.benchtime 300ms -test.count 5 | awk '/ns\/op/ { print $3 / 2 }' | report median)
  report "figures(\"total\"; \"ns\")[0] | 100 * (. / $ns - 1) | fabs
    | at_most(\"$scenario: distance from go test -bench, %\"; 10)" "$scenario.json"
}

under_hogs() {
  local hogs=() cpu scenario
  for cpu in $(cpus_of go-01.json 2 | tr , ' '); do
    taskset --cpu-list "$cpu" timeout 120 sh -c 'while :; do :; done' &
    hogs+=($!)
  done
  for scenario in "$@"; do
    measure "hog-$scenario.json" --go "$go" --scenario "$scenario" --pin "$(cpus_of go-01.json 2)" --max-time 2s || true
  done
  kill "${hogs[@]}"
  for scenario in "$@"; do
    report "rows(\"total\"; \"ns\") + rows(\"total\"; \"p50_ns\") | map(select(.status != \"disturbed\")) | length
      | at_most(\"$scenario under hogs: times not marked disturbed\"; 0)" "hog-$scenario.json"
  done
}

part() {
  "$go" build -C "$root/scripts/benchmarks/twins" -o "$PWD/wakeup" ./wakeup
  "$go" test -C "$root/scripts/benchmarks/twins" -c -o "$PWD/twins.test"
  measure warm.json --go "$go" --max-time 1ms # fills Go's build cache
  rm seconds
  against_plain_wakeup
  against_go_test netpoll Netpoll
  against_go_test locked-thread LockedThread
  against_go_test coro Coro
  local scenario
  for scenario in wakeup-ring sleep steal; do measure "$scenario.json" --go "$go" --scenario "$scenario"; done
  report 'max | at_most("seconds of the longest run"; 5)' seconds
  under_hogs wakeup wakeup-ring netpoll locked-thread coro sleep steal
}
