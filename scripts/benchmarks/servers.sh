# the scenarios of real Go against plain Go programs, and under a hog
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

# against_go_test SCENARIO BENCHMARK [CPUS]. A benchmark gives ns/unit where an iteration is not one unit.
against_go_test() {
  local scenario=$1 benchmark=$2 ns
  measure "$scenario.json" --go "$go" --scenario "$scenario"
  ns=$(taskset --cpu-list "$(cpus_of "$scenario.json" "${3:-1}")" ./twins.test -test.bench "^Benchmark$benchmark\$" \
    -test.benchtime 300ms -test.count 5 | awk '/ns\/op/ { print ($6 == "ns/unit" ? $5 : $3) }' | report median)
  against "$scenario" "$ns" 'go test -bench'
}

# A goroutine can ask for its own preemption only through the worker's assembly. So these are set against one long run
# of the worker's own loop, timed from outside, with no batches, filters or statistics.
against_long_run() {
  local scenario=$1 rounds=$2 start units
  measure "$scenario.json" --go "$go" --scenario "$scenario"
  start=$EPOCHREALTIME
  units=$(taskset --cpu-list "$(cpus_of "$scenario.json" 1)" ./worker mode=run "scenario=$scenario" "rounds=$rounds" \
    goroutines=2 procs=1 buffer=0 working_set=0 | awk '$1 == "units" { print $2 }')
  against "$scenario" "$(jq --null-input "1e9 * ($EPOCHREALTIME - $start) / $units")" 'one long run'
}

# against SCENARIO NS WHOSE
against() {
  report "(figures(\"total\"; \"${metric:-ns}\")[0]) as \$ns | 100 * (\$ns / $2 - 1) | fabs
    | at_most(\"$1: distance of \(\$ns | rounded) ns from the \($2 | rounded) of $3, %\"; 10)" "$1.json"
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
  CGO_ENABLED=1 "$go" test -C "$root/scripts/benchmarks/twins" -c -o "$PWD/twins.test"
  CGO_ENABLED=0 "$go" build -C "$root/probes/workloads/go/program" -o "$PWD/worker"
  measure warm.json --go "$go" --max-time 1ms # fills Go's build cache
  rm seconds
  against_plain_wakeup
  against_go_test netpoll Netpoll
  against_go_test locked-thread LockedThread
  against_go_test coro Coro
  local scenario
  for scenario in wakeup-ring sleep steal; do measure "$scenario.json" --go "$go" --scenario "$scenario"; done
  report 'max | at_most("seconds of the longest run"; 5)' seconds
  against_go_test global-queue GlobalQueue
  against_go_test syscall-handoff Handoff
  GODEBUG=asyncpreemptoff=1 against_go_test starvation-none HogWithoutCalls
  GODEBUG=asyncpreemptoff=1 against_go_test starvation-call HogWithCalls
  against_go_test starvation-signal HogWithoutCalls
  against_go_test cgo Cgo
  against_go_test chan-pingpong-gc PingPongWhileMarking
  metric=p50_ns against_go_test stop-the-world StopTheWorld 2
  against_long_run preempt-call 5000000
  against_long_run preempt-signal 300000
  under_hogs wakeup wakeup-ring netpoll locked-thread coro sleep steal
}
