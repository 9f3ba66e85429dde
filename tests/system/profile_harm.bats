#!/usr/bin/env bats
# Profiles programs that exit with an error if anything disturbs them: as this user and as an ordinary one, launched and
# attached. HARM_SECONDS is the CPU time of each; `scripts/benchmark profile-harm` gives them a minute.
# shellcheck disable=SC2154  # `start` sets variables
load profile_helpers

# Go's own preemption would break calls off too.
export GODEBUG=asyncpreemptoff=1

# unharmed [WRAPPER...] subject NAME: the four ways run at once, each in a folder of its own.
unharmed() {
  local user way runs=() length=${HARM_SECONDS:-0.7}s
  for user in env unprivileged; do
    for way in launched attached; do
      mkdir -m 777 "$user-$way"
      (cd "$user-$way" && "$way" "$user" "$@" "$length") 3>&- &
      runs+=($!)
    done
  done
  for way in "${runs[@]}"; do wait "$way"; done
  rm -r ./*-launched ./*-attached
}

launched() {
  "$1" gmpbench profile --format json -- "${@:2}" >profile.json || (($? == 4))
  shows '.sampling.looks > 10'
}

attached() {
  start "$@"
  "$1" gmpbench profile --pid "$started" --duration 1h --format json >profile.json || (($? == 4))
  wait "$job" || { cat subject.out && false; }
  shows '.sampling.looks > 10'
}

@test "no call comes back short in Go" { GOMAXPROCS=2 unharmed subject long-calls; }

@test "no call comes back short in C" { unharmed subject c-long-calls; }

@test "no wait is broken off, so none starts again" {
  unharmed subject waits
  unharmed confine kill restart_syscall subject pair
}

@test "no signal is lost or added" { GOMAXPROCS=2 unharmed subject signals; }

@test "gmpbench makes none of the calls that could stop or change a program" {
  local user
  for user in env unprivileged; do
    start "$user" subject pair 10m
    "$user" confine kill ptrace,kill,tkill,tgkill,rt_sigqueueinfo,pidfd_send_signal,process_vm_writev \
      gmpbench profile --pid "$started" --duration 500ms >report.txt || (($? == 4))
    grep 'subject, go1' report.txt
    kill "$started"
  done
}

@test "threads may come and go, and the program may exec" {
  local user
  for user in env unprivileged; do
    GOMAXPROCS=2 GODEBUG='' profile "$user" -- -- subject threads 1s 100
    GOMAXPROCS=2 GODEBUG='' "$user" gmpbench profile -- subject exec 40 2>printed || (($? == 4))
    grep 'all replaced' printed
  done
}

@test "Go's own profiler works at the same time" {
  SUBJECT_PPROF=own.pprof profile -- -- subject pair 1s
  "${TOOLCHAINS[0]}" tool pprof -top own.pprof | grep runtime.schedule
}

@test "a program runs on while gmpbench is stopped, and once it is ended or killed" {
  local user signal watcher
  for user in env unprivileged; do
    GOMAXPROCS=2 start "$user" subject signals 10m
    for signal in TERM KILL; do
      # shellcheck disable=SC2016  # for the inner shell
      "$user" sh -c 'echo $$ >watcher && exec gmpbench profile --pid "$0" --duration 1h' "$started" >report.txt 2>note 3>&- &
      job=$!
      until grep -qs profiling note; do sleep 0.01; done
      watcher=$(<watcher)
      for _ in $(seq "${HARM_STOPS:-20}"); do
        kill -STOP "$watcher"
        run -1 grep -s '^TracerPid:\s*[1-9]\|^State:\s*[tT]' <(cat "/proc/$started/task/"*/status)
        kill -CONT "$watcher"
        sleep 0.003
      done
      kill "-$signal" "$watcher"
      wait "$job" || true
      [[ $signal == KILL ]] || grep 'subject, go1' report.txt
      rm note watcher
    done
    [[ $(state_of "$started") == [RS] ]]
    kill "$started"
  done
}

@test "a process that is stopped stays so, and one that ends ends the profile" {
  start subject pair 10m
  gmpbench profile --pid "$started" --duration 10m >report.txt 2>note 3>&- &
  until grep -qs profiling note; do sleep 0.01; done
  kill -STOP "$started"
  until [[ $(state_of "$started") == T ]]; do sleep 0.01; done
  sleep 0.3
  [[ $(state_of "$started") == T ]]
  kill -KILL "$started"
  wait $! || (($? == 4))
  grep 'subject, go1' report.txt
}

@test "a large binary costs gmpbench no memory" {
  cp "$PUBLIC/subject" large
  truncate --size 300M large
  # The subject's heap needs more room than this, so it sets its own limit again.
  prlimit --data=$((50 << 20)): gmpbench profile -- prlimit --data=unlimited: ./large pair 600ms | grep 'large, go1'
}
