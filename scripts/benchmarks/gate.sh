# 40 gates at 1% of a Go tree against its copy, and against ones that a lock or arithmetic makes 2% slower
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables
# shellcheck source=scripts/benchmarks/trees.bash
source "$root/scripts/benchmarks/trees.bash"

# gate_slowed VARIABLE CPU AMOUNT...: gates the least of these amounts that go test -bench finds to cost 2%.
gate_slowed() {
  local amount plain run
  for amount in "${@:3}"; do
    local -x "$1=$amount"
    plain=$(plain_ratio "$2")
    [[ $(jq --null-input "$plain >= 1.02") == false ]] || break
  done
  for run in {01..40}; do
    measure "$1-$run.json" --go "base=$go" --go slow=go-patched
    judge 1% "$1-$run.json" slow cycles
  done >"$1.verdicts"
  report "(100 * ($plain - 1) | at_least(\"$1=$amount: the slowdown by go test -bench, %\"; 2)),
    (map(100 * (.ratio - 1)) | median | shown(\"by gmpbench, %\")),
    (map(select(.code == 3)) | length | at_least(\"slowdowns caught\"; 38))" "$1.verdicts"
}

part() {
  copy_tree same
  patched_tree
  local run
  for run in {01..40}; do
    measure "$run.json" --go "base=$go" --go same=go-same
    judge 1% "$run.json" same cycles
  done >same.verdicts
  report '(map(select(.code == 0)) | length | at_least("identical trees pass"; 36)),
    (map(select(.code == 3)) | length | at_most("false alarms"; 0)),
    (map(select(.verdict | IN("faster", "slower"))) | length | at_most("called different"; 4))' same.verdicts
  gate_slowed ADDED_LOCKS "$(last_cpu_of 01.json)" {1..8}
  gate_slowed ADDED_PRODUCTS "$(last_cpu_of 01.json)" 2 3 4 6 8 12 16 24 32 48 64
}
