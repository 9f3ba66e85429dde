# Experiments on a small service: the gate at 3%, the figures for each unit, and --procs under a quota (needs root)
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

# TRIES and RUNS shorten it. The service and its load each have a CPU.
tries=${TRIES:-20}
runs=${RUNS:-70}
work=10000
serve='taskset -c 0 ./service'
load='taskset -c 1 ./service -requests 2000 load'

# plain_run SERVICE LOAD: with no gmpbench. Prints the service's own figures, and the load's rate.
plain_run() {
  local service rate
  sh -c "exec $1" >own.json &
  service=$!
  sleep 0.03
  rate=$($2 | awk '{ print $1 / $4 }')
  kill "$service" && wait "$service"
  jq --compact-output "{cpu: (.cpu_ns / .served), rate: $rate}" own.json
}

experiment() { "$gmpbench" profile --delay 30ms --ops-from '(\d+) requests' "$@" >table 2>errors || { cat errors >&2 && return 1; }; }

# gate FILE SIDE METRIC: adds that side's verdict against the base to SIDE.verdicts.
gate() {
  local code=0 side
  for side in base "$2"; do "$gmpbench" report "$1" --side "$side" --format json >"$side.json"; done
  "$gmpbench" compare base.json "$2.json" --metric "$3" --fail-above 3% --format json >verdict.json 2>/dev/null || code=$?
  jq --compact-output ".rows[] | select(.judged == \"yes\") | {code: $code, ratio, ratio_low, ratio_high}" verdict.json >>"$2.verdicts"
}

# The steps of arithmetic that make a request cost 10% more.
more_work() {
  for _ in {1..15}; do plain_run "$serve serve" "$load"; done >calibration
  report "map(.cpu) | $work + 0.1 * median / $($serve step) | round" calibration
}

# try_gate STEPS. The base runs between the other two, so one experiment tries both.
try_gate() {
  local start=$EPOCHREALTIME
  experiment --side "same=$serve serve" --side "base=$serve serve" --side "slow=$serve -work $1 serve" --runs "$runs" \
    --load "$load" -o runs.json
  jq --null-input "$EPOCHREALTIME - $start" >>seconds
  gate runs.json same cpu_ns_per_op
  gate runs.json slow cpu_ns_per_op
}

try_hand_off() {
  experiment --side "base=$serve serve" --side "hand-off=$serve -hand-off serve" --runs 5 --load "$load" -o runs.json
  gate runs.json hand-off switches_per_op
}

report_gates() {
  local exits='def exits($code): 100 * (map(select(.code == $code)) | length) / length;'
  report '(length | shown("tries")), (max | at_most("seconds for one try"; 60))' seconds
  report "$exits"'(map(100 * (.ratio - 1)) | median | shown("the slowdown, %")),
    (exits(3) | at_least("slowdowns caught, %"; 90))' slow.verdicts
  report "$exits"'(exits(3) | at_most("identical builds fail, %"; 0)),
    (exits(0) | at_least("identical builds pass, %"; 80))' same.verdicts
  report "$exits"'exits(3) | at_least("hand-offs caught by their switches, %"; 100)' hand-off.verdicts
}

# unit_figures REQUESTS PAIRS
unit_figures() {
  local try load="taskset -c 1 ./service -requests $1 load"
  echo "       $2 pairs of runs of $1 requests"
  for ((try = 0; try < $2; ++try)); do
    plain_run "$serve serve" "$load" | jq --compact-output '{plain: .cpu}' >plain.json
    experiment --runs 1 --load "$load" -o run.json -- sh -c "exec $serve serve >own.json"
    jq --slurp --compact-output '.[0] + .[1] + (.[2].results | map(select(.group == "total") | {(.metric): .value}) | add)' \
      plain.json own.json run.json
  done >units
  report 'def off: 100 * (. - 1) | fabs;
    (map(.ops / .served | off) | max | at_most("count against the service'\''s own, %"; 3)),
    (map(.cpu_ns_per_op / (.cpu_ns / .served)) | median | off | at_most("CPU time a unit against its own, %"; 3)),
    (map(.cpu_ns_per_op / .plain) | median | off | at_most("CPU time a unit against plain runs, %"; 3))' units
}

# Half a CPU, for the service alone.
best_procs() {
  local group=/sys/fs/cgroup/cpu/gmpbench-$$ try procs
  [[ -d ${group%/*} ]] || group=/sys/fs/cgroup/gmpbench-$$
  mkdir "$group" 2>/dev/null || { echo "Not run: --procs under a quota needs root, to make a cgroup" && return; }
  # shellcheck disable=SC2064
  trap "rmdir $group" EXIT
  if [[ -e $group/cpu.max ]]; then echo '50000 100000' >"$group/cpu.max"; else echo 50000 >"$group/cpu.cfs_quota_us"; fi
  echo "echo \$\$ >$group/cgroup.procs && exec ./service -hand-off serve" >limited
  local many='./service -requests 6000 load'
  for try in {1..6}; do
    for procs in 1 2 8; do
      GOMAXPROCS=$procs plain_run 'sh limited' "env -u GOMAXPROCS $many" | jq --compact-output ".procs = $procs"
    done
  done >plain-procs
  experiment --procs 1,2,8 --runs 6 --load "$many" -o procs.json -- sh limited
  report 'last.verdict as $verdict | .[:-1] | group_by(.procs) | map({procs: .[0].procs, cpu: (map(.cpu) | median),
    rate: (map(.rate) | median)}) | (.[] | "       plain: \(.)"), ([max_by(.rate), min_by(.cpu)] | to_entries[] |
    "GOMAXPROCS=\(.value.procs)" as $best | $verdict[.key] | "\(verdict(contains(": \($best) "))) plain runs give \($best). \(.)")' \
    plain-procs procs.json
}

part() {
  env -C "$root/tests/system/service" "$go" build -buildvcs=false -o "$PWD/service"
  local more try
  more=$(more_work)
  for ((try = 0; try < tries; ++try)); do
    try_gate "$more"
    try_hand_off
  done
  report_gates
  unit_figures 2000 40
  unit_figures 20000 20
  best_procs
}
