# gmpbench profile: the first finding for programs with known trouble, and its figures against independent ones
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables
# shellcheck source=scripts/benchmarks/profile.bash
source "$root/scripts/benchmarks/profile.bash"

printed() { awk -v word="$1" '$1 == word { print $2 }' "$2.json.printed"; }

# first_is WHO SUBJECT NAME CAUSE TEXT [WRAPPER...]: the cause and the text are patterns.
first_is() {
  local name=$3-${2##*/}-$1
  watch_as "$1" "$name.json" -- "${@:6}" "$2" "$3" "${profile_seconds}s"
  report '.[0].findings[0] | "\(verdict((.cause // "none" | test("'"$4"'")) and (.text // "" | test("'"$5"'")))) '"$name"': \(.cause) at \(.site)"' "$name.json"
}

# within NAME LAYER METRIC KNOWN PERCENT
within() {
  report "$profile_jq"'100 * (.[0] | row("delay"; "'"$2"'"; "'"$3"'").value / ('"$4"') - 1) | fabs |
    at_most("% between '"$2 $3"' and the measure of the program itself"; '"$5"')' "$1.json"
}

delays() {
  local suffix=${2##*/}-$1 group=/sys/fs/cgroup
  first_is "$@" crowd run_queue 'made ready by main.wakeCrowd'
  within "crowd-$suffix" run_queue seconds "$(printed waited "crowd-$suffix")" 10
  watch_as "$1" trickle.json -- "$2" trickle "${profile_seconds}s"
  report "$profile_jq"'map(row("delay"; "run_queue"; "seconds").value) | .[0] / .[1] | at_least("times less waiting once it is spread out"; 50)' \
    "crowd-$suffix.json" trickle.json
  first_is "$@" hogs 'timers|run_queue' 'behind main.hog'
  within "hogs-$suffix" timers p99_ns "1e9 * $(printed late "hogs-$suffix")" 20
  first_is "$@" stops stopped_world 'by main.stops'

  local -x SUBJECT_SOCKET=$public/socket-$suffix
  taskset -c 1 "$2" client 1h &
  GOMAXPROCS=1 first_is "$@" unpolled poll 'behind main.juggle' taskset -c 0
  end_jobs $!

  taskset -c 0 "$2" batch-job 1h &
  GOMAXPROCS=1 first_is "$@" trickle kernel_queue 'Other processes' taskset -c 0
  end_jobs $!

  [[ ! -d $group/cpu ]] || group=$group/cpu
  group=$group/gmpbench-benchmark-$$
  mkdir "$group"
  { echo 25000 >"$group/cpu.cfs_quota_us" || echo 25000 100000 >"$group/cpu.max"; } 2>/dev/null
  chmod 666 "$group/cgroup.procs"
  GOMAXPROCS=8 first_is "$@" bursts throttled 'GOMAXPROCS is 8' sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$group"
  rmdir "$group"
  within "bursts-$suffix" timers p99_ns "1e9 * $(printed late "bursts-$suffix")" 20
}

# against_pprof SUBJECT NAME ROWS FUNCTIONS: a share of the same run, by gmpbench and by Go's own profiler.
against_pprof() {
  SUBJECT_PPROF=own.pprof watch_as root own.json -o ours.pb.gz -- "$1" "$2" "${profile_seconds}s"
  "${profile_toolchains[-1]}" tool pprof -top -nodefraction=0 -focus="$4" own.pprof 2>/dev/null |
    sed -n 's/^Showing nodes accounting for .*, \([0-9.]*\)% of .*/\1/p' >pprof.json
  report "$profile_jq"'.[1] as $pprof | .[0] | 100 * ('"$3"') - $pprof | fabs |
    at_most("'"$2-${1##*/}"': points from the \($pprof)% of pprof"; 3)' own.json pprof.json
}

# The CPU time of each request in µs, with this part of the service fixed.
request_cost() {
  head -c 8 /dev/zero >counter
  FIX=$1 COUNTER=counter "$public/service" "127.0.0.1:$port" &
  sleep 0.2
  wrk -t1 -c4 -d1s "http://127.0.0.1:$port/quote" >/dev/null
  cat "/proc/$!/task/"*/schedstat | awk -v requests="$(od -An -tu8 counter)" '{ ns += $1 } END { print ns / requests / 1000 }'
  end_jobs $!
}

service() {
  local fix
  watch_as root service.json --delay 300ms --load "wrk -t1 -c4 -d${profile_seconds}s http://127.0.0.1:$port/quote" -- "$public/service" "127.0.0.1:$port"
  jq -r '.verdict[] | "       " + .' service.json
  for _ in $(seq "${PROFILE_ROUNDS:-15}"); do
    for fix in none fan-out pool logger; do request_cost $fix; done | jq --slurp --compact-output .
  done >savings.json
  report '(.[0].findings[0] | [(.text | capture("takes (?<share>[0-9.]+)%").share | tonumber), .site]) as [$size, $site] |
    .[1:] | [range(1; 4) as $fix | map(100 * (1 - .[$fix] / .[0])) | median] as $saved |
    ($saved | to_entries[] | .key as $fix | .value | shown("% saved without the \(["fan-out", "pool", "logger"][$fix])")),
    "\(verdict(($site | startswith("main.cheapest")) == ($saved[0] == ($saved | max)))) the first finding is at \($site)",
    ($size / ($saved | max) | [., 1 / .] | max | at_most("factor between its size and the largest saving"; 1.5))' service.json savings.json
}

# Ten runs each of a lightly loaded server and of a program that only computes.
calm() {
  local run
  echo 'function delay() return 5 end' >pause.lua
  CONNECTIONS=4 start_server caddy $((10 * profile_seconds + 10)) -s pause.lua
  for run in {1..5}; do
    for who in root user; do watch_as "$who" "calm-caddy-$run-$who.json" --pid "$process" --duration "$profile_seconds"; done
  done
  end_jobs "$loader" "$process"
  for run in {1..5}; do
    for who in root user; do watch_as "$who" "calm-compute-$run-$who.json" -- "${subjects[-1]}" compute "${profile_seconds}s" 10000; done
  done
  report 'map(select(.findings != [])) | length | at_most("of 20 calm runs have a finding"; 0)' calm-*.json
}

part() {
  prepare_profile
  local subject who
  for subject in "${subjects[@]}"; do
    for who in root user; do
      first_is $who "$subject" growth stack_growth 'at main.growth'
      first_is $who "$subject" unblocked channel_ops 'at main.unblocked'
      first_is $who "$subject" polling timers 'from main.polling'
      delays $who "$subject"
    done
    against_pprof "$subject" growth 'share("activity"; "stack_growth")' 'runtime.(newstack|stackfree)$'
    against_pprof "$subject" c-calls 'share("activity"; "cgo") + share("rest"; "c_code")' 'runtime.cgocall$'
    against_pprof "$subject" garbage 'share("rest"; "gc")' 'runtime.(gcBgMarkWorker|gcAssistAlloc|bgsweep|bgscavenge|wbBufFlush)|gcWriteBarrier'
  done
  service
  calm
}
