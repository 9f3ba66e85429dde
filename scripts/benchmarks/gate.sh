# 40 gates at 1% of a Go tree against its copy, and against one that is 2% slower
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables
# shellcheck source=scripts/benchmarks/trees.bash
source "$root/scripts/benchmarks/trees.bash"

part() {
  copy_tree same
  patched_tree
  # The least added work that costs 2% on this CPU.
  local run
  for ((ADDED_TURNS = 0; ADDED_TURNS < 8; ++ADDED_TURNS)); do
    export ADDED_TURNS
    measure trial.json --go "base=$go" --go slow=go-patched
    [[ $(judge 1% trial.json slow cycles | jq '.ratio >= 1.02') == false ]] || break
  done
  for run in {01..40}; do
    measure "$run.json" --go "base=$go" --go same=go-same --go slow=go-patched
    judge 1% "$run.json" same cycles >>same.verdicts
    judge 1% "$run.json" slow cycles >>slow.verdicts
  done
  report '(map(select(.code == 0)) | length | at_least("identical trees pass"; 36)),
    (map(select(.code == 3)) | length | at_most("false alarms"; 0)),
    (map(select(.verdict | IN("faster", "slower"))) | length | at_most("called different"; 4))' same.verdicts
  report '(map(100 * (.ratio - 1)) | median | shown("the slowdown, %")),
    (map(select(.code == 3)) | length | at_least("slowdowns caught"; 38))' slow.verdicts
}
