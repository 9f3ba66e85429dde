# the gate at 3% against rare stalls of 5 µs to 1 ms in Go's scheduler, beside long plain runs
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables
# shellcheck source=scripts/benchmarks/trees.bash
source "$root/scripts/benchmarks/trees.bash"

# Neighbours only ever add time, so each side's figure is its quickest run.
plain_ratio() {
  local side
  rm -f plain-*.ns
  for _ in {1..6}; do
    for side in base slow; do
      taskset -c "$1" "./plain-$side" -test.bench . -test.benchtime 2000000x | awk '/^Benchmark/ { print $3 }' >>"plain-$side.ns"
    done
  done
  jq --null-input "$(report min plain-slow.ns) / $(report min plain-base.ns)"
}

part() {
  patched_tree
  local here=$PWD switch_ns cpu stall share
  CGO_ENABLED=0 env -C "$root/scripts/benchmarks/pingpong" "$go" test -c -o "$here/plain-base"
  CGO_ENABLED=0 env -C "$root/scripts/benchmarks/pingpong" -u GOROOT "$here/go-patched/bin/go" test -c -o "$here/plain-slow"
  measure base.json --go "$go"
  switch_ns=$(report 'figures("total"; "ns")[0] | round' base.json)
  cpu=$(jq --raw-output '.machine.pinned_cpus | split(",") | last' base.json)
  for stall in 5000:5 30000:5 30000:20 200000:5 1000000:5 1000000:20; do
    share=${stall#*:}
    export STALL_NS=${stall%:*}
    export STALL_EVERY=$((STALL_NS * 100 / share / switch_ns))
    measure run.json --go "base=$go" --go slow=go-patched
    judge 3% run.json slow ns >verdict
    report ".[0] | \"$((STALL_NS / 1000)) µs in $STALL_EVERY switches\" as \$stall | $(plain_ratio "$cpu") as \$plain
      | (if .code == 3 then 1 else 0 end | at_least(\"\(\$stall): caught\"; 1)),
        (. as {\$ratio} | 100 * (\$ratio - \$plain) | fabs
          | at_most(\"\(\$stall): points between \(\$ratio | rounded) and the plain run's \(\$plain | rounded)\"; 3))" verdict
  done
}
