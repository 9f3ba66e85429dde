#!/usr/bin/env bats
# Profiles Go programs whose switches are known, and ones that notice any harm. Runs are measured in CPU time
# and judged by counts and intervals, so that a busy machine does not fail them.
# shellcheck disable=SC2016  # single quotes hold jq programs and scripts
load helpers

# build NAME [FLAG...]
build() { env -C "$CHECKOUT/tests/probes/profile/subject" "${GO:-go}" build -buildvcs=false -o "$PUBLIC/$1" "${@:2}"; }

setup_file() {
  make_public_folder
  install -m 755 "$GMPBENCH_BUILD/gmpbench" "$GMPBENCH_BUILD/tests/system/confine" "$PUBLIC"
  export PATH=$PUBLIC:$PATH GOMAXPROCS=1
  CGO_ENABLED=0 build subject
}

teardown() { [[ ! -v started ]] || kill -KILL "$started" 2>/dev/null || true; }

without_perf() { unprivileged confine 13 perf_event_open "$@"; }

# profile [WRAPPER...] -- COMMAND...: leaves profile.json, and what the command printed in `printed`.
profile() {
  local wrapper=()
  while [[ $1 != -- ]]; do wrapper+=("$1") && shift; done
  "${wrapper[@]}" gmpbench profile --format json "$@" >profile.json 2>printed || { cat printed && false; }
}

# row GROUP NAME METRIC [KEY]
row() {
  jq -r --arg group "$1" --arg name "$2" --arg metric "$3" --arg key "${4:-value}" \
    '[.results[] | select(.group == $group and .name == $name and .metric == $metric)][0][$key]' profile.json
}

# site FUNCTION MARK: the name of the line that has this mark in its comment.
site() { echo "$1 known.go:$(grep -n "site: $2" "$CHECKOUT/tests/probes/profile/subject/known.go" | cut -d: -f1)"; }

# The last moments of a run are not read, which the interval allows for.
counted_right() {
  local known
  known=$(awk '$1 == "switches" { print $2 }' printed)
  holds "$(row total all switches) < 1.02 * $known and $(row total all switches high) > 0.98 * $known"
  holds "$(row total all switches) > 0.8 * $known"
}

# Until enough stops have found the scheduler, the intervals are wide.
found_both_lines() {
  local often seldom
  often=$(site main.often often) seldom=$(site main.seldom seldom)
  holds "$(row site "$often" schedule_share high) > 0.65 and $(row site "$often" schedule_share low) < 0.85"
  holds "$(row site "$seldom" cpu_share) > 0 and $(row site "$seldom" schedule_share low) < 0.35"
  holds "$(row reason 'chan receive' cpu_share) > 0.05"
}

start_subject() {
  subject "$@" >subject.out 3>&- &
  started=$!
  until [[ $(readlink "/proc/$started/exe") == */subject ]]; do sleep 0.01; done
}

state_of() { awk '$1 == "State:" { print $2 }' "/proc/$1/status"; }

@test "the count and the two lines of a known program are found, by each sampler" {
  local wrapper
  for wrapper in env unprivileged without_perf; do
    profile "$wrapper" -- subject pair 1500ms
    counted_right
    found_both_lines
  done
  [[ $(jq -r .sampling.sampler profile.json) == ptrace ]]
}

@test "a stripped, position-independent program linked with C is read, behind a wrapper script" {
  CGO_ENABLED=1 build stripped -buildmode=pie -trimpath '-ldflags=-s -w -linkmode=external'
  profile -- sh -c 'sleep 0.1; env stripped pair 1500ms; true'
  [[ $(row total all switches program) == stripped ]]
  counted_right
  found_both_lines
}

@test "a test binary is profiled" {
  env -C "$CHECKOUT/scripts/benchmarks/pingpong" "${GO:-go}" test -c -o "$PWD/pingpong.test"
  profile -- ./pingpong.test -test.bench=. -test.benchtime=4000000x
  jq -e 'first(.results[] | select(.group == "site")).name | test("pingpong_test.go:")' profile.json
}

@test "system calls and new goroutines are not miscounted as switches" {
  profile -- subject sockets 1s
  counted_right
  profile -- subject spawn 1s
  counted_right
  holds "$(row reason exit cpu_share) > 0"
}

@test "a program that starts others is counted once" {
  profile -- subject parent 1s
  counted_right
}

@test "a line that polls is named first, among goroutines that only wait" {
  GOMAXPROCS=2 profile -- subject poll 1s
  [[ $(jq -r 'first(.results[] | select(.group == "site" and .name[:1] != "(")).name' profile.json) == "$(site main.poll poll)" ]]
}

@test "a program that only computes is cleared" {
  profile -- subject compute 1s 1000
  holds "$(row total all cpu_share) < 0.05"
}

@test "report writes a stored profile again, and pprof shows the scheduler under the line" {
  gmpbench profile -o stored.json -o first.pb.gz -o page.html -- subject pair 1s >first.txt
  gmpbench report stored.json -o second.pb.gz | diff - first.txt
  cmp first.pb.gz second.pb.gz
  "${GO:-go}" tool pprof -symbolize=none -traces -focus=main.often first.pb.gz | grep runtime.schedule
  refuses 2 'is a profile' gmpbench compare stored.json stored.json
  run -2 gmpbench report stored.json --format benchstat
}

@test "no signal is lost or added" { GOMAXPROCS=2 profile without_perf -- subject signals 1s; }

@test "a system call that a stop breaks off is restarted" {
  profile without_perf -- subject waits 1s
}

@test "threads may come and go, and the program may exec" {
  GOMAXPROCS=2 profile without_perf -- subject threads 1s 100
  GOMAXPROCS=2 profile without_perf -- subject exec 60
  grep 'all replaced' printed
}

@test "Go's own profiler works at the same time" {
  SUBJECT_PPROF=own.pprof profile -- subject pair 1s
  counted_right
  "${GO:-go}" tool pprof -top own.pprof | grep runtime.schedule
}

@test "an attached process runs on when gmpbench ends, is interrupted or is killed" {
  GOMAXPROCS=2 start_subject signals 10m
  gmpbench profile --pid "$started" --duration 300ms | grep '^subject, go1'
  local signal
  for signal in TERM KILL KILL KILL KILL KILL; do
    gmpbench profile --pid "$started" --duration 1m >"$signal.txt" 2>note 3>&- &
    until grep -q profiling note; do sleep 0.01; done
    sleep 0.1
    kill "-$signal" $!
    wait $! || [[ $signal == KILL ]]
    rm note
  done
  grep '^subject, go1' TERM.txt
  [[ $(state_of "$started") == [RS] ]]
  run -1 grep -r '^TracerPid:\s*[1-9]\|^State:\s*[tT]' "/proc/$started/task/"*/status
}

@test "a process that is stopped stays so, and one that ends ends the profile" {
  start_subject pair 10m
  gmpbench profile --pid "$started" --duration 10m >profile.txt 3>&- &
  sleep 0.3
  kill -STOP "$started"
  until [[ $(state_of "$started") == T ]]; do sleep 0.01; done
  sleep 0.3
  [[ $(state_of "$started") == T ]]
  kill -KILL "$started"
  wait $!
  grep '^subject, go1' profile.txt
}

@test "a command gets its input and its limits, is ended after the duration, and its failure is passed on" {
  echo hello | (ulimit -Sn 200 && gmpbench profile -- sh -c 'cat; ulimit -Sn; exec subject pair 200ms') 2>printed
  [[ $(head -2 printed) == $'hello\n200' ]]
  gmpbench profile --duration 200ms -- sh -c 'subject pair 10m & echo $! >child; wait'
  [[ ! -e /proc/$(<child)/exe ]]
  run -1 gmpbench profile -o failed.json -- subject nonsense 1
  [[ $(jq -r '.results[] | select(.metric == "cpu_share").status' failed.json | sort -u) == unresolved ]]
}

# refuses CODE TEXT COMMAND...
refuses() {
  local code=0
  "${@:3}" 2>complaint || code=$?
  cat complaint
  grep -qF "$2" complaint
  ((code == $1))
}

@test "bad input is refused with its cause" {
  refuses 2 'either a command or a process' gmpbench profile
  refuses 2 'no such executable' gmpbench profile -- ./missing
  refuses 2 'is not a Go program' gmpbench profile -- true
  refuses 2 'is not a Go program' gmpbench profile --pid $$
  refuses 2 'there is no process' gmpbench profile --pid "$(sh -c 'echo $$')"
  head -c 1000000 "$PUBLIC/subject" >truncated
  chmod +x truncated
  refuses 2 'damaged or truncated' gmpbench profile -- ./truncated
  mkdir small && printf 'package main\nfunc main() {}\n' >small/main.go
  GOARCH=386 "${GO:-go}" build -o narrow small/main.go
  refuses 2 32-bit gmpbench profile -- ./narrow
}

@test "a refusal names the smallest fix" {
  refuses 1 SYS_PTRACE confine 1 ptrace,perf_event_open gmpbench profile -- subject pair 1
  ((EUID == 0)) || skip "the rest needs a second user"
  start_subject pair 10m
  refuses 1 'belongs to user 0' unprivileged gmpbench profile --pid "$started"
}
