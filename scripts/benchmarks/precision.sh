# 20 runs, interleaved with go test -bench, perf bench and Google Benchmark
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

part() {
  (cd "$root/scripts/benchmarks/pingpong" && CGO_ENABLED=0 "$go" test -c -o "$OLDPWD/pingpong")
  local run cpu
  for run in {01..20}; do
    measure "$run.json"
    cpu=$(jq --raw-output '.machine.pinned_cpus | split(",") | last' "$run.json")
    taskset -c "$cpu" ./pingpong -test.bench . | awk '/^Benchmark/ { print $3 }' >>go-test
    taskset -c "$cpu" perf bench sched pipe -T -l 200000 | awk '/usecs\/op/ { print $1 }' >>perf-bench
    long_timings '^gmp/chan-pingpong/goroutines:2/' | jq .ns >>google-benchmark
  done
  report 'median | at_most("median seconds a run"; 1.5)' seconds
  report '(totals | map(.value)) as $cycles
    | ($cycles | median | shown("total cycles")),
      ($cycles | variation | at_most("their variation, %"; 0.15)),
      (totals | covering | at_least("intervals that hold the median"; 17)),
      (totals | half_width | at_most("their median half-width, %"; 0.4)),
      (("g_to_g0", "schedule", "g0_to_g", "outside") as $phase | figures($phase; "alone_cycles")
        | mean as $mean | deviation
        | at_most("deviation of \($phase) alone, of \($mean | rounded) cycles"; [0.03 * $mean, 0.5] | max)),
      (map([.results[] | select(.metric == "instructions") | .value]) | unique | length
        | at_most("different sets of instruction counts"; 1))' ./??.json
  local tool best
  for tool in go-test perf-bench google-benchmark; do
    report "variation | shown(\"variation of $tool, %\")" "$tool"
    report variation "$tool" >>variations
  done
  best=$(report min variations)
  report "(figures(\"total\"; \"cycles\") | $best / variation | at_least(\"times tighter than the best, cycles\"; 10)),
    (figures(\"total\"; \"ns\") | $best / variation | at_least(\"times tighter than the best, ns\"; 2))" ./??.json
}
