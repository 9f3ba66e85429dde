# 20 runs of real Go
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

part() {
  measure warm.json --go "$go" --max-time 1ms # fills Go's build cache
  rm seconds
  local run
  for run in {01..20}; do measure "$run.json" --go "$go" --max-time 4s; done
  report 'totals | (map(select(.status == "ok")) | length | shown("runs marked ok")),
    (map(.value) | variation | at_most("variation of total cycles, %"; 1.5))' ./??.json
  report 'max | at_most("seconds of the longest run"; 5)' seconds
}
