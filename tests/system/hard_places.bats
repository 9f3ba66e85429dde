#!/usr/bin/env bats
# gmpbench where people really run it. It gives the right answer or a clear error, and never hangs or crashes.
# shellcheck disable=SC2016  # the quoted commands are for another shell
load helpers

quick=(gmpbench switch --max-time 100ms)

setup_file() {
  install_build
  "${quick[@]}" -o "$PUBLIC/usual.json"
}

# measures_under COMMAND...: run through that command, the main job counts what it does in an ordinary place.
measures_under() {
  timeout 120 "$@" "${quick[@]}" -o out.json
  is_main_result out.json
  [[ $(figure out.json total instructions) == $(figure "$PUBLIC/usual.json" total instructions) ]]
}

# The same, but it may also fail with a message of its own.
measures_or_explains_under() {
  rm -f out.json
  run timeout 120 "$@" "${quick[@]}" -o out.json
  if ((status == 0)); then
    holds "$(figure out.json total ns) > 1"
    jq -e '.results | all(.value != null or .reason != null)' out.json
  else
    [[ $status == [12] && $output == *'gmpbench: '* && $output != *terminate* ]]
  fi
}

workers() { pgrep -f "^$INSTALLED/libexec/"; }

# eventually COMMAND...: waits up to a minute for the command to succeed.
eventually() {
  for _ in {1..6000}; do
    if "$@" >/dev/null; then return; fi
    sleep 0.01
  done
  false
}

no_workers() { ! workers; }

# Starts a long run as the leader of a process group, as an interactive shell would, and waits for a worker.
start_long_run() {
  env --default-signal setsid "${quick[@]}" --goroutines "$(seq -s, 2 40)" -o out.json >out.txt 2>err.txt 3>&- &
  started=$!
  eventually workers
}

# Waits for that run, and leaves its exit code in `status`.
finish_long_run() {
  status=0
  wait "$started" || status=$?
}

@test "a container without ptrace or perf" {
  measures_or_explains_under confine 1 ptrace,perf_event_open,process_vm_readv,personality
  ((status == 0))
  measures_or_explains_under confine 38 ptrace,perf_event_open,clone3,close_range,pidfd_open
  ((status == 0))
}

@test "a sandbox that forbids pinning, timers or new processes" {
  for calls in sched_setaffinity timer_create,setitimer clone,clone3,fork,vfork; do
    measures_or_explains_under confine 1 "$calls"
  done
}

@test "one allowed CPU, at the lowest priority" {
  measures_under nice -n 19 taskset -c "$(awk -F '[-,\t]' '/^Cpus_allowed_list/ { print $NF }' /proc/self/status)"
}

@test "an empty environment" { measures_under env -i PATH="$INSTALLED/bin"; }

@test "a huge environment with odd settings" {
  measures_under env "PADDING=$(printf '%0100000d' 0)" TMPDIR=/nonexistent TERM= COLUMNS=0 MALLOC_PERTURB_=165 \
    BENCHMARK_FILTER=nothing POSIXLY_CORRECT=1 TZ=Nowhere/Land
}

@test "blocked signals" { measures_under env --block-signal; }

@test "ignored signals" { measures_under env --ignore-signal; }

@test "closed standard input and error" { measures_under bash -c 'exec "$@" <&- 2>&-' -; }

@test "a folder that has been removed" {
  mkdir gone
  (cd gone && rmdir ../gone && "${quick[@]}" --format json) >out.json
  is_main_result out.json
}

@test "a locale with a decimal comma, or a missing one, changes no byte" {
  localedef -i de_DE -f ISO-8859-1 ./de_DE
  [[ $(LOCPATH=$PWD LC_ALL=de_DE env printf %.1f 1) == 1,0 ]]
  for format in csv json benchstat markdown; do
    LC_ALL=C gmpbench report "$PUBLIC/usual.json" --format $format >expected
    LOCPATH=$PWD LC_ALL=de_DE gmpbench report "$PUBLIC/usual.json" --format $format | cmp - expected
    env LC_ALL=xx_XX.UTF-8 gmpbench report "$PUBLIC/usual.json" --format $format | cmp - expected
  done
  measures_under env LOCPATH="$PWD" LC_ALL=de_DE
}

@test "small and unlimited stacks" {
  measures_under prlimit --stack=262144
  [[ $(ulimit -Hs) != unlimited ]] || measures_under prlimit --stack=unlimited
}

@test "tight limits on files, memory and signals" {
  for limit in --nofile=7 --nofile=12 --as=$((64 << 20)) --as=$((512 << 20)) --data=$((16 << 20)) --sigpending=0; do
    echo "$limit"
    measures_or_explains_under prlimit "$limit"
  done
}

@test "a limit on processes is named, with the measurement" {
  # Where the user has no other process, 1 stops the worker and 2 stops its threads.
  for limit in 1 2; do
    run -1 unprivileged prlimit --nproc=$limit "${quick[@]}"
    [[ $output == *'chan-pingpong on gmp'*"limit on processes"*"ulimit -u (now $limit)"* ]]
  done
}

@test "a limit on file size keeps the old file" {
  echo old >out.json
  run -1 prlimit --fsize=100 "${quick[@]}" -o out.json
  [[ $output == *out.json* && $(<out.json) == old && $(ls -A) == out.json ]]
}

@test "a folder that may not be written fails before measuring" {
  mkdir -m 555 closed
  run --separate-stderr unprivileged gmpbench switch --scenario all -o closed/out.json
  [[ $status == [12] && -z $output && ${stderr?} == *closed/out.json*'Permission denied'* ]]
}

@test "in a pipeline, standard output is one document and standard input is left alone" {
  printf 'first\nsecond\n' | {
    "${quick[@]}" --format json 2>err.txt | gmpbench report /dev/stdin --format json >out.json
    cat >rest.txt
  }
  is_main_result out.json
  [[ $(<rest.txt) == $'first\nsecond' ]]
  run -1 grep -P '[\x1b\r]' err.txt
}

@test "output that is lost is never a success, and the file is still written" {
  run -1 bash -c '"$@" -o full.json >/dev/full' - "${quick[@]}"
  [[ $output == *'standard output'* ]]
  is_main_result full.json
  run bash -c '"$@" -o unread.json | true; exit "${PIPESTATUS[0]}"' - "${quick[@]}"
  ((status == 1))
  is_main_result unread.json
  for command in --help list doctor trace 'bench --benchmark_list_tests' "report $PUBLIC/usual.json"; do
    run -1 bash -c "gmpbench $command >/dev/full"
    run -1 bash -c "gmpbench $command >&-"
  done
}

@test "Ctrl-C keeps what was finished, marked incomplete, and leaves no worker" {
  start_long_run
  eventually pgrep -f "^$INSTALLED/libexec/.* goroutines=([3-9]|[1-4][0-9]) "
  kill -INT -- "-$started"
  finish_long_run
  ((status == 130))
  no_workers
  jq -e '.complete == false' out.json
}

@test "no worker outlives a gmpbench that is terminated or killed" {
  for signal in TERM HUP KILL; do
    start_long_run
    kill -"$signal" "$started"
    finish_long_run
    ((status > 128))
    eventually no_workers
  done
}

@test "a worker that is killed gives an error, not a number" {
  start_long_run
  while kill -0 "$started" && ! grep -q gmpbench: err.txt; do
    for worker in $(pgrep -P "$started"); do kill -KILL "$worker" || true; done
  done 2>/dev/null
  finish_long_run
  ((status == 1))
  run -0 cat err.txt
  [[ $output == *worker* ]]
}

@test "a run that is stopped and continued goes on" {
  setsid "${quick[@]}" --goroutines 2,3 -o out.json >out.txt 3>&- &
  started=$!
  eventually workers
  kill -STOP -- "-$started"
  sleep 0.3
  kill -CONT -- "-$started"
  finish_long_run
  ((status == 0))
  jq -e .complete out.json
}
