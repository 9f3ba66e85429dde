# 20 runs with bursty load on every CPU
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

# Busy and asleep in turn, each for up to 0.3 s.
bursts() {
  local until
  while true; do
    until=$((${EPOCHREALTIME/./} + RANDOM % 300 * 1000))
    while ((${EPOCHREALTIME/./} < until)); do :; done
    sleep "0.$(printf %03d $((RANDOM % 300)))"
  done
}

part() {
  local run cpu loads=()
  for cpu in $(lscpu --online --parse=CPU | grep -v '^#'); do
    bursts &
    loads+=($!)
    taskset -pc "$cpu" $! >/dev/null 2>&1 || true
  done
  # shellcheck disable=SC2064  # the ids are wanted now
  trap "kill ${loads[*]}" EXIT
  for run in {01..20}; do measure "$run.json"; done
  report 'totals | map(select(.status == "ok").value)
    | (length | at_least("runs marked ok"; 16)), (variation | at_most("their variation, %"; 1.5))' ./??.json
}
