# gmpbench profile: known answers, perf's figures on real servers, and large programs
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables
# shellcheck source=scripts/benchmarks/profile.bash
source "$root/scripts/benchmarks/profile.bash"

# beside_perf NAME PID: perf and the memory sampler watch the process at once. It leaves NAME.data and
# NAME-user.json. A timer for each thread would change the shares, so perf samples all CPUs.
beside_perf() {
  watch_as user "$1-user.json" --pid "$2" --duration "$profile_seconds" &
  perf record --quiet --no-buildid --no-bpf-event -a -g -e cpu-clock -F 997 -o "$1.data" -- sleep "$profile_seconds" >/dev/null
  wait $!
}

# against_perf NAME PROGRAM PID. For perf, gogo lies below mcall too, and the growth of a stack does not.
against_perf() {
  perf report -D -i "$1.data" 2>/dev/null | "$public/belowmcall" "$2" "$3" >"$1-perf.json"
  rm "$1.data"
  report "$profile_jq"'def below_mcall($key): 100 * (row("phase"; "schedule"; "cpu_share")[$key] + share("phase"; "g0_to_g") - share("activity"; "stack_growth"));
    (100 * .[0].share) as $perf | ($perf | shown("'"$1"': % below mcall, by perf")),
    (.[1] | below_mcall("value") - $perf | fabs | at_most("points from that to gmpbench"; 1.5)),
    (.[2] | [below_mcall("value", "low", "high") | 10 * . | round / 10] |
      "\(verdict(.[1] <= $perf and $perf <= .[2])) without privilege: \(.[0]), from \(.[1]) to \(.[2])")' \
    "$1-perf.json" "$1.json" "$1-user.json"
}

# known_answers SUBJECT PROCS
known_answers() {
  local name=${1##*/}-$2P watcher
  rm -f "$public/pid"
  GOMAXPROCS=$2 SUBJECT_PID=$public/pid watch_as root "$name.json" -- "${ordinary[@]}" "$1" pair "$((profile_seconds + 1))s" 100 &
  watcher=$!
  until [[ -s $public/pid ]]; do sleep 0.01; done
  beside_perf "$name" "$(<"$public/pid")"
  wait $watcher
  against_perf "$name" "$1" "$(<"$public/pid")"
  report "$profile_jq"'.[0] | [row("site"; "main.often", "main.seldom"; "schedule_share").value] as [$often, $seldom] |
    (100 * (row("total"; "all"; "switches").value / '"$(cut -d' ' -f2 "$name.json.printed")"' - 1) | fabs |
      at_most("error of the count, %"; 1)),
    (100 * $often / ($often + $seldom) - 75 | fabs | at_most("error of the split between two lines, points"; 2)),
    (100 * ([row("site"; "main."; "schedule_share").value] | add) | at_least("% of the scheduler placed on a line"; 95))' "$name.json"
}

real_server() {
  start_server "$1" $((profile_seconds + 5))
  watch_as root "$1.json" --pid "$process" --duration "$profile_seconds" &
  local watcher=$!
  beside_perf "$1" "$process"
  wait $watcher
  end_jobs "$loader" "$process"
  against_perf "$1" "${server[0]}" "$process"
  jq -r '.verdict[] | "       " + .' "$1.json"
}

# footprint WHAT SETTING COMMAND...: the most memory that gmpbench has while attached, with 256 open files.
footprint() {
  local who
  rm -f "$public/pid"
  SUBJECT_PID=$public/pid "${ordinary[@]}" "${@:2}" >/dev/null &
  local program=$!
  until [[ -s $public/pid ]]; do sleep 0.05; done
  for who in root user; do
    as $who prlimit --nofile=256 /usr/bin/time -f %M "$public/gmpbench" profile --pid $program --duration 2s --format json \
      >large.json 2>large.printed
    tail -n 1 large.printed >memory.json
    report "$profile_jq"'(.[1] / 1024 | at_most("'"$1, as $who"': MB of memory"; 50)),
      (.[0] | 100 * share("site"; "main.") / share("total"; "all") | at_least("% of its switching placed on a line"; 80))' large.json memory.json
  done
  end_jobs $program
}

# Many small functions make a large table, and random data fills the rest.
build_large() {
  cp -r "$root/tests/probes/profile/subject" large
  head -c 290M /dev/urandom >large/data
  {
    printf 'package main\nimport _ "embed"\n//go:embed data\nvar data string\nvar all = []func() byte{\n'
    seq -f 'func() byte { return data[%g] },' 20000
    printf '}\nfunc init() { all[len(data)%%len(all)]() }\n'
  } >large/large.go
  CGO_ENABLED=0 env -C large "${profile_toolchains[-1]}" build -buildvcs=false -buildmode=pie -o "$public/large"
  rm -r large
}

part() {
  install_packages time
  prepare_profile
  local subject name
  for subject in "${subjects[@]}"; do
    known_answers "$subject" 1
    known_answers "$subject" 2
  done
  for name in caddy nats-server etcd; do real_server "$name"; done
  build_large
  footprint "a binary of $(($(stat -c %s "$public/large") / 1000000)) MB" GOMAXPROCS=1 "$public/large" pair 1m
  footprint '9,000 threads' GOMAXPROCS=1 SUBJECT_THREADS=9000 "${subjects[-1]}" pair 1m
}
