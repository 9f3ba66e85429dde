# gmpbench profile: known answers, perf's figures on real servers, and what it costs the program
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables
# PROFILE_GO lists the toolchains for the known answers (default: $GO). It needs root, for perf to see the kernel.

profile_seconds=${PROFILE_SECONDS:-20}
profile_jq='def row($group; $name; $metric):
    .results[] | select(.group == $group and (.name | startswith($name)) and .metric == $metric);
  def below_mcall: row("phase"; "schedule"; "cpu_share");'

# The sampler that needs no permission: an ordinary user, with perf_event_open refused.
without_permission() {
  setpriv --reuid 65534 --regid 65534 --clear-groups "$public/confine" 13 perf_event_open "$@"
}

# perf_share FILE PROGRAM ARGUMENT...: the arguments are those of perf record.
perf_share() {
  perf record --quiet -g -e cpu-clock -F 999 -o perf.data "${@:3}" >/dev/null
  perf report -D -i perf.data 2>/dev/null | "$public/belowmcall" "$2" >"$1"
}

# against_perf NAME: judges NAME.json and NAME-ptrace.json by NAME-perf.json.
against_perf() {
  report "$profile_jq"'(100 * .[0].share) as $perf | ($perf | shown("'"$1"': % below mcall, by perf")),
    (100 * (.[1] | below_mcall.value) - $perf | fabs | at_most("points from that to gmpbench"; 2)),
    (.[2] | below_mcall | [.value, .low, .high] | map(1000 * . | round / 10) |
      "\(verdict(.[1] <= $perf and $perf <= .[2])) with no permission: \(.[0]), from \(.[1]) to \(.[2])")' \
    "$1-perf.json" "$1.json" "$1-ptrace.json"
}

prepare_profile() {
  install_packages wrk libseccomp-dev
  public=$(mktemp -d)
  chmod 755 "$public"
  cp "$gmpbench" "$public/gmpbench"
  c++ -o "$public/confine" "$root/tests/system/confine.cpp" -lseccomp
  env -C "$root/scripts/benchmarks/profile" "$go" build -o "$public" ./...
  # Unpacked and not installed, so that no service starts.
  apt-get download -qq caddy nats-server etcd-server 2>/dev/null
  local package
  for package in ./*.deb; do dpkg -x "$package" "$public"; done
}

# known_answers TOOLCHAIN PROCS
known_answers() {
  local name subject
  name=$("$1" env GOVERSION)-$2P
  subject=$public/subject-${name%-*}
  [[ -e $subject ]] || env -C "$root/tests/probes/profile/subject" CGO_ENABLED=0 "$1" build -o "$subject"
  local -x GOMAXPROCS=$2
  local run=("$subject" pair "${profile_seconds}s" 100)
  perf_share "$name-perf.json" "$subject" -- "${run[@]}"
  "$gmpbench" profile --format json -- "${run[@]}" >"$name.json" 2>counted
  without_permission "$public/gmpbench" profile --format json -- "${run[@]}" >"$name-ptrace.json" 2>/dev/null
  against_perf "$name"
  report "$profile_jq"'.[0] | [row("site"; "main.often", "main.seldom"; "schedule_share").value] as [$often, $seldom] |
    (100 * (row("total"; "all"; "switches").value / '"$(cut -d' ' -f2 counted)"' - 1) | fabs |
      at_most("error of the count, %"; 2)),
    (100 * $often / ($often + $seldom) - 75 | fabs | at_most("error of the split between two lines, points"; 5)),
    (100 * ([row("site"; "main."; "schedule_share").value] | add) |
      if '"$2"' == 1 then at_least("% of the scheduler placed on a line"; 95) else shown("% placed") end)' "$name.json"
}

polling() {
  local subjects=("$public"/subject-*)
  "$gmpbench" profile --format json -- "${subjects[-1]}" poll 2s 100 >poll.json 2>/dev/null
  report "$profile_jq"'[.[0] | row("site"; ""; "cpu_share").name][0] |
    "\(verdict(startswith("main.poll "))) first line of a program that polls: \(.)"' poll.json
}

# real_server NAME: each listens on loopback only, as an ordinary user, and its load ends by itself.
real_server() {
  local port=18473 home=$public/home-$1 server load
  local length=$((3 * profile_seconds + 5))s
  install -d -o 65534 "$home"
  case $1 in
    caddy)
      printf '{\nadmin off\nauto_https off\n}\n:%s {\nbind 127.0.0.1\nrespond hello\n}\n' $port >"$home/Caddyfile"
      server=("$public/usr/bin/caddy" run --config "$home/Caddyfile" --adapter caddyfile)
      load=(wrk -t1 -c32 -d"$length" "http://127.0.0.1:$port/")
      ;;
    nats-server)
      server=("$public/usr/sbin/nats-server" --addr 127.0.0.1 --port "$port")
      load=(env GOMAXPROCS=1 "$public/natsload" "127.0.0.1:$port" "$length")
      ;;
    etcd)
      server=("$public/usr/bin/etcd" --data-dir "$home/data" --listen-peer-urls "http://127.0.0.1:$((port + 1))"
        --listen-client-urls "http://127.0.0.1:$port" --advertise-client-urls "http://127.0.0.1:$port")
      echo "wrk.method = 'POST'; wrk.body = '{\"key\": \"a2V5\"}'" >range.lua
      load=(wrk -t1 -c4 -d"$length" -s range.lua "http://127.0.0.1:$port/v3/kv/range")
      ;;
  esac
  HOME=$home setpriv --reuid 65534 --regid 65534 --clear-groups "${server[@]}" >"$1.log" 2>&1 &
  local process=$!
  sleep 2
  "${load[@]}" >"$1.load" &
  local loader=$!
  sleep 1
  perf_share "$1-perf.json" "${server[0]}" -p $process -- sleep "$profile_seconds"
  local watch=(profile --pid "$process" --duration "$profile_seconds" --format json)
  "$gmpbench" "${watch[@]}" >"$1.json" 2>/dev/null
  without_permission "$public/gmpbench" "${watch[@]}" >"$1-ptrace.json" 2>/dev/null
  kill $loader $process 2>/dev/null || true
  wait $loader $process 2>/dev/null || true
  against_perf "$1"
}

# slowdown PROCS ROUNDS: by the program's own clock, in turns.
slowdown() {
  local subjects=("$public"/subject-*) round
  local run=("${subjects[-1]}" pair 500000 20)
  local -x GOMAXPROCS=$1
  for ((round = 0; round < $2; round++)); do
    {
      "${run[@]}"
      "$gmpbench" profile -- "${run[@]}" 2>&1 >/dev/null
      without_permission "$public/gmpbench" profile -- "${run[@]}" 2>&1 >/dev/null
    } | cut -d' ' -f4 | jq --slurp --compact-output
  done >"slowdown-$1.json"
  SUBJECT_TRACE=/dev/null "${run[@]}" | cut -d' ' -f4 >traced.json
  report '.[0] as $traced | .[1:] | (100 * ($traced / (map(.[0]) | median) - 1) | shown("'"$1"'P: % that the tracer costs")),
    (map(100 * (.[1] / .[0] - 1)) | median | at_most("% that gmpbench costs"; 3)),
    (map(100 * (.[2] / .[0] - 1)) | median | at_most("% with no permission"; 3))' traced.json "slowdown-$1.json"
}

# Many small functions make a larger table than real programs have, and random data fills the rest.
large_binary() {
  mkdir -p large
  printf 'module large\n\ngo 1.19\n' >large/go.mod
  head -c 95M /dev/urandom >large/data
  {
    printf 'package main\nimport _ "embed"\n//go:embed data\nvar data string\nvar all = []func() byte{\n'
    seq -f 'func() byte { return data[%g] },' 50000
    printf '}\nfunc main() { all[len(data)%%len(all)]() }\n'
  } >large/main.go
  env -C large "$go" build -buildmode=pie
  local start=$EPOCHREALTIME
  "$gmpbench" profile -- large/large >/dev/null
  jq --null-input "$EPOCHREALTIME - $start" >large.json
  report ".[0] | at_most(\"seconds to profile an empty run of a binary of $(($(stat -c %s large/large) / 1000000)) MB\"; 1)" large.json
  rm -r large
}

part() {
  prepare_profile
  local toolchain name
  for toolchain in ${PROFILE_GO:-$go}; do
    known_answers "$toolchain" 1
    known_answers "$toolchain" 2
  done
  polling
  for name in caddy nats-server etcd; do real_server "$name"; done
  slowdown 1 30
  slowdown 2 30
  large_binary
  rm -r "$public"
}
