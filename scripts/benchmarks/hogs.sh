# totals of many shapes with a hog on every CPU, against the same on an idle machine
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

# measure_shapes NAME ARGUMENT...
measure_shapes() {
  measure "$1-all.json" --scenario all "${@:2}"
  measure "$1-procs.json" --runtime gmp,go,threads --go "$go" --procs 2 "${@:2}"
  measure "$1-memory.json" --working-set 128MiB "${@:2}"
  measure "$1-many.json" --goroutines 10k "${@:2}"
}

part() {
  measure_shapes idle
  local cpu hogs=()
  for cpu in $(lscpu --online --parse=CPU | grep -v '^#'); do
    taskset -c "$cpu" sh -c 'while :; do :; done' &
    hogs+=($!)
  done
  # shellcheck disable=SC2064  # the ids are wanted now
  trap "kill ${hogs[*]}" EXIT
  measure_shapes hogged --max-time 1s
  # transfer_ns is no cost of the workload: it says where the hypervisor has put the CPUs just then.
  report 'def times: [.[].results[] | select(.phase == "total" and .metric != "transfer_ns")
      | select(.metric | test("(^|_)(ns|cycles)$"))];
    def name: "\(.runtime) \(.scenario) \(.goroutines) \(.procs) \(.working_set) \(.metric)";
    (.[:4] | rows("total"; "ns")) as $totals | (.[:4] | times | INDEX(name)) as $idle | (.[4:] | times) as $hogged
    | ($totals | map(select(.status != "ok") | name) | . as $names | length
        | at_most("of \($totals | length) totals on the idle machine, not ok: \($names | join(", "))"; 0)),
      ($hogged | map(select(.status == "ok")) | length | shown("of \($hogged | length) times under the hogs, ok")),
      ($hogged | map(select(.status == "ok" and (.value / ($idle[name].value // .value) - 1 | fabs) > 0.1) | name)
        | . as $names | length | at_most("ok, and over 10% off: \($names | join(", "))"; 0))' idle-*.json hogged-*.json
}
