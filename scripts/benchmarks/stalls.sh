# the gate at 3% against rare stalls in Go's scheduler, and spells of sysmon or a timer, beside plain runs
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables
# shellcheck source=scripts/benchmarks/trees.bash
source "$root/scripts/benchmarks/trees.bash"

# gate_runs WHAT RUNS LEAST_CAUGHT CPU: gates the patched tree, as the environment now sets it.
gate_runs() {
  local run
  for ((run = 0; run < $2; ++run)); do
    measure run.json --go "base=$go" --go slow=go-patched
    judge 3% run.json slow cycles
  done >verdicts
  report "$(plain_ratio "$4") as \$plain | (map(.ratio) | median) as \$ratio
    | (map(select(.code == 3)) | length | at_least(\"$1: caught, of $2\"; $3)),
      (map(select(.code == 0)) | length | at_most(\"$1: passed\"; 0)),
      (100 * (\$ratio - \$plain) | fabs
        | at_most(\"$1: points between \(\$ratio | rounded) and the plain run's \(\$plain | rounded)\"; 3))" verdicts
}

part() {
  patched_tree
  local switch_ns cpu kind ns percent every
  measure base.json --go "$go"
  switch_ns=$(report 'figures("total"; "ns")[0] | round' base.json)
  cpu=$(last_cpu_of base.json)
  for kind in 5000:5 30000:5 30000:20 200000:5 1000000:5 1000000:20; do
    IFS=: read -r ns percent <<<"$kind"
    every=$((ns * 100 / percent / switch_ns))
    STALL_NS=$ns STALL_EVERY=$every gate_runs "$((ns / 1000)) µs in $every switches" 1 1 "$cpu"
  done
  for kind in sysmon:50000:5 sysmon:500000:5 sysmon:5000000:5 sysmon:2000000:16 timer:500000:5; do
    IFS=: read -r kind ns percent <<<"$kind"
    every=$((ns * 100 / percent))
    SPELLS_OF=$kind SPELL_NS=$ns SPELL_EVERY_NS=$every \
      gate_runs "$kind for $((ns / 1000)) µs in $((every / 1000))" 10 9 "$cpu"
  done
}
