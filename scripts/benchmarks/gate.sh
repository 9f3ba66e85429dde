# 100 comparisons of a binary with itself, 100 with a 6% slowdown, and compare's speed
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

# The same scenario with real work added: a working set, stored as if there were none.
measure_slowed() {
  measure slowed --working-set "$2"
  jq '.results |= map(select(.phase != "touch") | .working_set = 0)' slowed >"$1"
}

part() {
  local run low=0 high=16384 bytes slowdown
  measure base-0.json
  while bytes=$(((low + high) / 2 & ~63)) && ((bytes > low)); do
    measure_slowed trial.json "$bytes"
    slowdown=$(report 'figures("total"; "cycles") | 10000 * (.[1] / .[0] - 1) | round' base-0.json trial.json)
    if ((slowdown > 625)); then high=$bytes; elif ((slowdown < 575)); then low=$bytes; else break; fi
  done
  exit_code() { "$gmpbench" compare --fail-above 3% "$@" >/dev/null 2>&1 && echo 0 || echo $?; }
  for run in {1..100}; do
    measure "base-$run.json"
    measure_slowed "slow-$run.json" "$bytes"
    exit_code "base-$((run - 1)).json" "base-$run.json" >>same
    exit_code "base-$run.json" "slow-$run.json" >>slower
  done
  report '(map(select(. == 3)) | length | at_most("false alarms"; 0)),
    (map(select(. == 4)) | length | at_most("undecided"; 5))' same
  report 'figures("total"; "cycles") | 100 * ((.[101:] | median) / (.[:101] | median) - 1)
    | shown("the slowdown, %")' base-*.json slow-*.json
  report 'map(select(. == 3)) | length | at_least("slowdowns caught"; 95)' slower

  measure all.json --scenario=all --max-time 1s
  local files command start
  for run in {1..1000}; do jq --compact-output ".results[].run_id = \"$run\"" all.json >"all-$run.json"; done
  for files in 100 1000; do
    for command in compare report; do
      start=$EPOCHREALTIME
      seq --format 'all-%g.json' "$files" | xargs "$gmpbench" "$command" >/dev/null
      report "$EPOCHREALTIME - $start | at_most(\"seconds to $command $files files\"; $files / 50)" /dev/null
    done
  done
  rm all-*.json
}
