# the speed of compare and report on 100 and 1,000 files
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

part() {
  measure all.json --scenario=all --max-time 1s
  local run files command start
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
