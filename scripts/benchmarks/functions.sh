# The cost by function: a patch of two locked operations, the sums, and the size of a stored run
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables
# shellcheck source=scripts/benchmarks/trees.bash
source "$root/scripts/benchmarks/trees.bash"

part() {
  local place
  measure default.json
  report "$(stat --format %s default.json) / 1000 | at_most(\"KB of a stored default run\"; 200)" /dev/null
  copy_tree locking
  cp go-locking/src/runtime/proc.go proc.go
  for place in schedule ready gopark; do
    sed "s/^func $place(.*{\$/&\n\taddedLocks()/" proc.go >go-locking/src/runtime/proc.go
    printf '\nvar added atomic.Uint32\n\nfunc addedLocks() { added.Add(1); added.Add(-1) }\n' >>go-locking/src/runtime/proc.go
    measure "$place.json" --go "base=$go" --go patched=go-locking --max-time 1s
    "$gmpbench" compare "$place.json" --by label --functions --format json >changes.json
    report '.[0].functions | map(select(.function == "runtime.addedLocks" and .metric == "locked_ops" and .charged == 2))
      | .[0].rank // infinite | at_most("rank of a function added to '$place'"; 1)' changes.json
  done
  report '[.[] | .results as $rows | .functions[] | .label as $side | .calls | group_by(.phase)[] | .[0].phase as $phase
    | (map(.instructions[0] // 0) | add) - ($rows[] | select(.label == $side and .phase == $phase and .metric == "instructions").value)
    | fabs] | max | at_most("instructions between a phase and the sum of its functions"; 1e-9)' default.json gopark.json
}
