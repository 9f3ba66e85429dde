# The phases on two Ps, against the CPU time and `perf record` of a plain run
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

# reference NAME COMMAND...: writes NAME.json, with the idle share of two CPUs and the share of samples below mcall.
reference() {
  local name=$1 TIMEFORMAT='%R %U %S' wall user system
  shift
  read -r wall user system < <({ time "$@" >/dev/null 2>&1; } 2>&1)
  perf record --quiet --event cpu-clock --freq 999 -g --output "$name.perf" -- "$@" >/dev/null
  perf script --input "$name.perf" --fields ip,sym 2>/dev/null |
    awk -v RS= -v idle="$(jq --null-input "1 - ($user + $system) / (2 * $wall)")" \
      '/[._]mcall/ { below++ } END { printf "{\"idle\": %s, \"below\": %f}\n", idle, below / NR }' >"$name.json"
}

part() {
  local runtime cpus
  measure run.json --runtime gmp --go "$go" --procs 2
  cpus=$(jq --raw-output .machine.pinned_cpus run.json)
  "$go" -C "$root/scripts/benchmarks/pingpong" test -c -o "$PWD/pingpong"
  reference go taskset --cpu-list "$cpus" ./pingpong -test.bench . -test.cpu 2 -test.benchtime 2s
  reference gmp "$(dirname "$gmpbench")/libexec/gmpbench/$(jq --raw-output .machine.arch run.json)/gmpbench-plain" \
    mode=run runtime=gmp scenario=chan-pingpong goroutines=2 procs=2 buffer=0 working_set=0 "cpus=$cpus" rounds=10000000
  for runtime in gmp go; do
    report '.[1] as $plain | .[0].results | map(select(.runtime == "'$runtime'" and .metric == "ns"))
      | INDEX(.phase) | map_values(.value // 0) | (.idle / .total) as $idle
      | ((.g_to_g0 + .schedule + .g0_to_g) / (.total - .idle)) as $below
      | (100 * $idle | shown("'$runtime': idle, %")), (100 * $plain.idle | shown("by CPU time")),
        (100 * ($idle - $plain.idle | fabs) | at_most("points apart"; 5)),
        (100 * $below | shown("'$runtime': CPU time below mcall, %")), (100 * $plain.below | shown("by perf")),
        (100 * ($below - $plain.below | fabs) | at_most("points apart"; 5))' run.json "$runtime.json"
  done
}
