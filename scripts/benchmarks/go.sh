# 20 runs of real Go, and its stamps beside the built-in runtime's
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

part() {
  measure both.json --runtime gmp --go "$go" # also fills Go's build cache
  report '[(rows("g_to_g0", "schedule", "g0_to_g", "outside"; "alone_cycles"))[] | select(.status == "ok")] | length
    | at_least("phases with an rdtsc figure marked ok, on gmp and go"; 8)' both.json
  rm seconds
  local run
  for run in {01..20}; do measure "$run.json" --go "$go" --max-time 4s; done
  report 'totals | (map(select(.status == "ok")) | length | shown("runs marked ok")),
    (map(.value) | variation | at_most("variation of total cycles, %"; 1.5))' ./??.json
  report '("g_to_g0", "g0_to_g") as $phase | figures($phase; "alone_cycles") |
    (length | at_least("runs with an rdtsc figure for \($phase)"; 20)), (median | shown("its cycles")),
    (median as $median | map(. - $median | fabs) | max | at_most("cycles from that to the farthest run"; 0.5))' ./??.json
  report 'max | at_most("seconds of the longest run"; 5)' seconds
}
