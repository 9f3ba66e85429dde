#!/usr/bin/env bats
# Profiles Go programs whose switches are known, in each of the ways that users build and start them. Runs are
# measured in CPU time and judged by counts and shares, so that a busy machine does not fail them.
# shellcheck disable=SC2016,SC2154  # single quotes hold jq programs and scripts; `start` sets variables
load profile_helpers

counted_right() {
  local known
  known=$(printed switches)
  holds "$(row total all switches) / $known - 1 | fabs < 0.03"
  holds "$(row total all switches low) < 1.005 * $known and $(row total all switches high) > 0.995 * $known"
}

# Three quarters of the pair's switches are at an inlined line. Twice its interval leaves chance no room, and that
# must be narrow enough to tell the lines apart.
found_both_lines() {
  local name often seldom width
  name="main.often $(line often)"
  often=$(row site "$name" schedule_share) seldom=$(row site "main.seldom $(line seldom)" schedule_share)
  width="($(row site "$name" schedule_share high) - $(row site "$name" schedule_share low))"
  shows "$often + $seldom > 0.75 and $width < 0.35 and ($often / ($often + $seldom) - 0.75 | fabs) < $width"
}

@test "the count and the two lines of a known program are found on each release, by each sampler" {
  local release wrapper
  for release in "${RELEASES[@]}"; do
    for wrapper in env unprivileged; do
      profile "$wrapper" -- -- "$release" pair 3s
      counted_right
      found_both_lines
    done
  done
  shows '.sampling.sampler == "memory" and (.notes | any(test("bpf sampler.*sudo")))'
}

@test "a position-independent program is read, behind a wrapper script" {
  build "${TOOLCHAINS[0]}" relocated -buildmode=pie '-ldflags=-s -w -linkmode=external'
  profile -- -- sh -c 'sleep 0.1; env relocated pair 2s; true'
  [[ $(row total all switches program) == relocated ]]
  counted_right
  found_both_lines
}

library_is_placed() {
  shows '[.results[] | select(.group == "site" and .metric == "schedule_share" and (.name | test("(bounce|Play) main.go:"))).value] | add > 0.8'
}

@test "Go code in a shared library and in a plugin has its lines" {
  build "${TOOLCHAINS[0]}" libplay.so -buildmode=c-shared ./library
  echo 'void Play(void); int main(void) { Play(); }' | cc -x c - -o in-c -L"$PUBLIC" -lplay "-Wl,-rpath,$PUBLIC"
  profile -- -- ./in-c
  library_is_placed
  build "${TOOLCHAINS[0]}" play.so -buildmode=plugin ./library
  build "${TOOLCHAINS[0]}" host ./host
  profile -- -- host "$PUBLIC/play.so"
  library_is_placed
}

@test "go test is passed over for the test that it builds, unless it is asked for" {
  profile env -C "$CHECKOUT/scripts/benchmarks/pingpong" -- -- "${TOOLCHAINS[0]}" test -bench=. -benchtime=8000000x
  shows '.results[0].program == "pingpong.test" and (.findings | any(.site // "" | test("pingpong_test.go:")))'
  refuses 2 'but only go; choose one of those with --program' gmpbench profile -- "${TOOLCHAINS[0]}" version
  refuses 2 'no Go program named other, but only subject' gmpbench profile --program other -- subject pair 50ms
}

@test "system calls and new goroutines are not miscounted as switches" {
  local release
  for release in "${RELEASES[0]}" subject; do
    profile -- -- "$release" sockets 1500ms
    counted_right
    profile -- -- "$release" spawn 1500ms
    counted_right
    holds "$(row reason exit cpu_share) > 0"
  done
}

@test "a program that starts others is counted once" {
  profile -- -- subject parent 1500ms
  counted_right
}

@test "processes that are too brief to be read are covered by the interval, and it is said" {
  gmpbench profile --format json -- sh -c 'for run in $(seq 150); do subject pair 2000; done' >profile.json 2>printed || (($? == 4))
  shows '.results[] | select(.metric == "switches") | .status != "ok" and (.high // $known) >= $known and (.reason | length > 0)' \
    --argjson known "$(printed switches)"
}

@test "a wait that the runtime may never time is not reported as absent" {
  for _ in 1 2 3; do
    profile -- -- subject uneven 1500ms
    shows '.results[] | select(.metric == "wait_p99_ns") | .status != "ok" or .value > 20000'
  done
}

@test "many threads and few files are no obstacle" {
  local wrapper
  for wrapper in env unprivileged; do
    SUBJECT_THREADS=600 start "$wrapper" subject pair 10m
    until (($(row total all cpu_seconds 2>/dev/null | grep -c '^[1-9]\|^0\.[4-9]'))); do
      profile "$wrapper" prlimit --nofile=64 -- --pid "$started" --duration 2s
    done
    shows '.findings | any(.site // "" | test("main.(often|play)"))'
    kill "$started"
    rm profile.json
  done
}

@test "a program that its wrapper leaves in the background is followed to its end, or ended after the duration" {
  profile -- -- sh -c '(sleep 0.2; subject pair 2s) &'
  counted_right
  SUBJECT_PID=pid gmpbench profile --duration 2s -- sh -c 'subject pair 10m &' || (($? == 4))
  [[ ! -e /proc/$(<pid)/exe ]]
}

@test "--pid finds the program below a wrapper, also once its file is gone" {
  cp "$PUBLIC/subject" server
  start sh -c './server pair 10m; true'
  rm server
  gmpbench profile --pid "$job" --duration 1s >report.txt || (($? == 4))
  grep 'server, go1' report.txt
}

@test "--delay leaves the start out, and --load sets the length" {
  SUBJECT_PID=pid profile -- --delay 1s --load 'sleep 2' -- subject pair 10m
  shows '.sampling.wall_seconds as $wall | $wall > 2 and (.results[] | select(.metric == "cpu_seconds").value < 1.1 * $wall)'
  [[ ! -e /proc/$(<pid)/exe ]]
  refuses 1 'the load exited with status 7' gmpbench profile --delay 300ms --load 'exit 7' -- subject pair 10m
  refuses 1 'the program ended before the load did' gmpbench profile --load 'sleep 600' -- subject pair 300ms
}

@test "a stored profile and a recording each give the same report again, and pprof shows the scheduler under the line" {
  gmpbench profile --record seen.json -o stored.json -o first.pb.gz -- subject pair 1s >first.txt
  gmpbench report stored.json -o second.pb.gz | diff - first.txt
  cmp first.pb.gz second.pb.gz
  gmpbench profile --replay seen.json | diff - first.txt
  "${TOOLCHAINS[0]}" tool pprof -symbolize=none -traces -focus=main.often first.pb.gz | grep runtime.schedule
  refuses 2 'is not a recording' gmpbench profile --replay stored.json
}

@test "a recording of version 1 still opens" {
  zcat "$SUBJECT/../recording1.json.gz" | gmpbench profile --replay - --format json >profile.json
  holds "$(row total all switches) == 14736 and $(row waiter 'main.refresh main.go:11' seconds) > 2510"
}

@test "a command gets its input and its limits, and its failure is passed on" {
  echo hello | (ulimit -Sn 200 && gmpbench profile -- sh -c 'cat; ulimit -Sn; exec subject pair 600ms') 2>printed
  [[ $(head -2 printed) == $'hello\n200' ]]
  run -1 gmpbench profile -o failed.json -- subject nonsense 1
  [[ $(jq -r '.results[] | select(.metric == "cpu_share").status' failed.json | sort -u) == unresolved ]]
  refuses 4 'No verdict' gmpbench profile -- subject do-nothing 300ms
}

@test "bad input is refused with its cause" {
  refuses 2 'either a command or a process' gmpbench profile
  refuses 2 'no such executable' gmpbench profile -- ./missing
  refuses 2 'is not a Go program' gmpbench profile -- true
  start sh -c 'echo $$ >pid; exec sleep 600'
  refuses 2 'is not a Go program' gmpbench profile --pid "$started"
  refuses 2 'there is no process' gmpbench profile --pid "$(sh -c 'echo $$')"
  head -c 1000000 "$PUBLIC/subject" >truncated
  chmod +x truncated
  refuses 2 'damaged or truncated' gmpbench profile -- ./truncated
  mkdir small && printf 'package main\nfunc main() {}\n' >small/main.go
  GOARCH=386 "${TOOLCHAINS[0]}" build -o narrow small/main.go
  refuses 2 32-bit gmpbench profile -- ./narrow
}

@test "a refusal names the smallest fix" {
  refuses 1 SYS_PTRACE confine 1 process_vm_readv,perf_event_open gmpbench profile -- subject pair 100ms
  ((EUID == 0)) || skip "the rest needs a second user"
  start subject pair 10m
  refuses 1 'belongs to user 0' unprivileged gmpbench profile --pid "$started"
  kill "$started"
  cp "$PUBLIC/subject" capable
  setcap cap_net_bind_service=ep capable || skip "this file system holds no capabilities"
  refuses 1 'setcap or setuid' unprivileged gmpbench profile -- ./capable pair 10m
  refuses 1 'setcap or setuid' unprivileged gmpbench profile -- sh -c './capable pair 300ms; true'
  start unprivileged ./capable pair 10m
  refuses 1 'setcap or setuid' unprivileged gmpbench profile --pid "$started"
}
