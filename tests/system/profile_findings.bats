#!/usr/bin/env bats
# Profiles programs with known trouble, on the oldest and the newest release. A busy machine adds delays of its own, so
# these judge the first finding of a cost, and the rows of a delay. `scripts/benchmark profile-findings` judges the rest.
# shellcheck disable=SC2016,SC2154  # single quotes hold jq programs; `start` sets variables
load profile_helpers

ENDS=("${RELEASES[0]}" subject)
COSTS='[.findings[] | select(.text | test("of the CPU time|nearly idle"))]'

# first_cost NAME CAUSES MARK [TEXT]: on both releases. The causes and the text are patterns.
first_cost() {
  local release
  for release in "${ENDS[@]}"; do
    profile -- -- "$release" "$1" 1500ms
    shows "$COSTS"'[0] | (.cause | test($cause)) and (.text | contains($line) and test($text))' \
      --arg cause "$2" --arg line "$(line "$3")" --arg text "${4:-}"
  done
}

# leads GROUP PATTERN: the largest row of the group that is not in brackets.
leads() {
  shows '[.results[] | select(.group == $group and (.name | startswith("(") | not))][0].name | test($name)' --arg group "$1" --arg name "$2"
}

@test "stack growth is charged to the go statement, and keeps its callers" {
  needs_bpf
  first_cost growth stack_growth growth 'run out in main.recurse'
  shows '.frames as $frames | any(.stacks[]; .frames | map($frames[.].function) | index("runtime.newstack") and index("main.growth.func2"))'
}

@test "a channel that never blocks is no switching" {
  first_cost unblocked channel_ops unblocked
  holds "$(row total all cpu_share) < 0.15"
}

@test "calls of C are charged to their line, and time in C has its Go callers" {
  needs_bpf
  first_cost c-calls cgo c-calls
  GOMAXPROCS=2 profile -- -- subject c-mutex 1500ms
  shows '.frames as $frames | [.stacks[] | select(.labels.rest == "c_code")] |
    (map(select(any($frames[.frames[]]; .function == "main.lockInC")).cpu_ns) | add) > 0.9 * (map(.cpu_ns) | add)'
}

@test "setting timers, the collector and Go's own profiler are each named" {
  needs_bpf
  first_cost timeouts 'timers|allocation' timeouts
  holds "$(row activity timers cpu_share) > 0.05"
  first_cost garbage 'gc|allocation' garbage
  first_cost profiled profiling often SetBlockProfileRate
}

@test "a line that polls is named first, among goroutines that only wait" {
  GOMAXPROCS=2 first_cost poll . poll 'do not poll'
}

@test "a generic function's line is one row, and no name is the compiler's" {
  profile -- -- subject generic 1s
  shows '[.results[] | select(.group == "site" and .metric == "cpu_share").name] |
    map(select(endswith($line))) == ["main.relay[...] " + $line] and all(test("gowrap|goexit") | not)' --arg line "$(line generic)"
}

@test "a goroutine that is preempted at the start of a function stands in that function" {
  local release
  for release in "${ENDS[@]}"; do
    profile -- --duration 2s -- "$release" prologue 10m
    shows '[.results[] | select(.group == "waiter")] | (map(select(.name | test("^main.(work|callsOnly) ")).value) | add) > (map(.value) | add) / 2'
  done
}

@test "the program's line is found above 300 frames of a library" {
  needs_bpf
  profile -- -- subject deep 1500ms
  holds "$(row site "main.deep $(line deep)" cpu_share) > 0"
}

@test "a helper's callers are named, and the library's call that waits" {
  needs_bpf
  first_cost helper . helper "main.chatty"
  shows "$COSTS"'[0].text | contains($line)' --arg line "$(line logger)"
  first_cost wrapped . wrapped 'The call that waits is|together with'
}

@test "a program that only computes has no cost to change" {
  local wrapper
  for wrapper in env unprivileged; do
    profile "$wrapper" -- -- subject compute 1s 100000
    shows "$COSTS == []"
  done
}

@test "an idle program's wake-ups are counted by line, and leaked tickers are not put down to a sleeper" {
  local wrapper
  for wrapper in env unprivileged; do
    profile "$wrapper" -- --delay 500ms --duration 3s -- subject polling 10m
    shows '[.results[] | select(.metric == "wakeups_per_second")] | (.[0] | (.name | endswith($sleeps)) and .value > 200 and .value < 350) and
      (.[1] | (.name | endswith($ticks)) and .value <= 101)' --arg sleeps "$(line polling)" --arg ticks "$(line ticking)"
  done
  [[ $("${TOOLCHAINS[0]}" env GOVERSION) < go1.23 ]] || skip "since Go 1.23, a leaked ticker does not run"
  profile -- --delay 500ms --duration 3s -- "${RELEASES[0]}" leaked 10m
  shows "$COSTS"'[0] | .cause == "timers" and .site == null and (.text | test("timers with a period of 20"))'
}

@test "a crowd that is woken at once is seen to wait, for as long as it says itself" {
  local release wrapper
  for release in "${ENDS[@]}"; do
    for wrapper in env unprivileged; do
      GOMAXPROCS=2 profile "$wrapper" -- -- "$release" crowd 3s
      leads waiter "$(line member)"
      leads holder main.member
      holds "$(row delay run_queue seconds) / $(printed waited) | . > 0.6 and . < 1.5"
    done
  done
}

@test "hogs on every P are named for late timers, and the caller for a stopped world" {
  local release wrapper
  for release in "${ENDS[@]}"; do
    for wrapper in env unprivileged; do
      profile "$wrapper" -- -- "$release" hogs 2500ms
      leads holder main.hog
      holds "$(row delay timers p99_ns) > 5e6"
      profile "$wrapper" -- --delay 1s --duration 2s -- "$release" stops 10m
      leads holder main.stops
      holds "$(row delay stopped_world seconds low) > 0"
    done
  done
}

@test "a holder that nothing could preempt is noticed, and one stall is among the worst moments" {
  export GODEBUG=asyncpreemptoff=1
  profile -- --record seen.json -- subject stuck 2s
  jq -e '.observations.delays.holders | any(.[0].unpreemptible)' seen.json
  gmpbench profile --format json -- subject stall 3s >profile.json || (($? == 4))
  shows '.moments | any(.seconds > 0.015 and .start > 1 and (.holders | index("main.stall")))'
}

@test "a busy P that does not poll keeps a connection waiting" {
  export SUBJECT_SOCKET=$PWD/socket
  start subject client 10m
  profile -- -- subject unpolled 3s
  leads holder main.juggle
  holds "$(row waiter "main.unpolled.func1 $(line echo)" seconds) > 0.1 and $(row delay poll seconds) > 1"
}

@test "a quota that stops the program is named" {
  local top=/sys/fs/cgroup
  [[ -d $top/cpu ]] && top=$top/cpu
  mkdir "$top/gmpbench-test-$$" 2>/dev/null || skip "no cgroup can be made here"
  group=$top/gmpbench-test-$$
  { echo 10000 >"$group/cpu.cfs_quota_us" || echo 10000 100000 >"$group/cpu.max"; } 2>/dev/null || skip "there is no controller for CPU time"
  GOMAXPROCS=8 profile -- -- sh -c 'echo $$ >"$0/cgroup.procs" && exec subject bursts 3s' "$group"
  shows '.sampling.cpu_quota == 0.1 and (.findings | any(.cause == "throttled" and (.text | test("GOMAXPROCS is 8"))))'
}
