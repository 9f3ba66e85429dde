#!/usr/bin/env bats
# Experiments on a real service, and the archive where services run: in namespaces, and in a root that holds nothing
# else. GO names the toolchain.
load helpers

setup_file() {
  install_build
  env -C "$BATS_TEST_DIRNAME/service" CGO_ENABLED=0 "${GO:-go}" build -buildvcs=false -o "$INSTALLED/bin/service-under-test"
  env -C "$BATS_TEST_DIRNAME/service" "${GO:-go}" test -vet=off -c -o "$INSTALLED/bin/service.test"
  env -C "$CHECKOUT/scripts/benchmarks/pingpong" CGO_ENABLED=0 "${GO:-go}" test -vet=off -c -o "$PUBLIC/pingpong"
}

teardown() { [[ ! -v container ]] || kill -KILL "$container" || true; }

serve='service-under-test serve'
load='service-under-test -requests 3000 load'
counted=(--load "$load" --ops-from '(\d+) requests')

# total FILE METRIC: of the first run.
total() { jq -e --arg metric "$2" 'first(.results[] | select(.group == "total" and .metric == $metric)).value' "$1"; }
labels() { jq -r '[.runs[].label] | join(",")' "$1"; }

# All that a test starts has the test's folder as its own.
nothing_is_left() {
  local process
  for process in $(pgrep -f '^service-under-test'); do [[ ! /proc/$process/cwd -ef . ]] || return; done
}

@test "the figures for each unit are the service's own" {
  gmpbench profile --runs 1 --delay 200ms --load 'service-under-test -requests 20000 load' --ops-from '(\d+) requests' \
    -o run.json -- sh -c "exec $serve >own.json" >table
  [[ $(total run.json ops) == $(jq .served own.json) ]]
  holds "$(total run.json cpu_ns_per_op) / $(jq '.cpu_ns / .served' own.json) - 1 | fabs < 0.03"
  grep -q '^For each unit of work: ' table
}

@test "Go's benchmarks are counted with no option, and a blend is named" {
  gmpbench profile -o run.json -- service.test -test.bench=. -test.benchtime=900000x 2>printed >table || (($? == 4))
  holds "$(total run.json ops) / $(sed -n 's/^iterations //p' printed) - 1 | fabs < 0.03"
  grep -q 'blend 2 benchmarks' table
}

@test "an added hand-off is caught by its switches, and only that way round" {
  unprivileged GOMAXPROCS=1 gmpbench profile --side "base=$serve" --side 'head=service-under-test -hand-off serve' --runs 4 \
    "${counted[@]}" -o runs.json -o runs.html -o benchstat:runs.txt
  [[ $(labels runs.json) == base,head,head,base,base,head,head,base ]]
  [[ $(grep -c '^BenchmarkProfile/label=head/.* switches/op' runs.txt) == 4 ]]
  run -3 gmpbench compare --by label runs.json --metric switches_per_op --fail-above 3%
  for side in base head; do gmpbench report runs.json --side $side -o $side.json >/dev/null; done
  gmpbench compare head.json base.json --metric switches_per_op --fail-above 3%
  nothing_is_left
}

@test "--procs gives each side its value" {
  gmpbench profile --procs 1,3 --runs 2 "${counted[@]}" -o runs.json -- service-under-test serve >table
  [[ $(jq -c '[.runs[].sampling.gomaxprocs]' runs.json) == '[1,3,3,1]' ]]
  grep -q '^Least CPU time for each unit: ' table
}

@test "the load is told its side's label, which stays text" {
  label="it's\$(touch\${IFS}ran)"
  gmpbench profile --side "$label=$serve" --ops 3000 --load "$load; printf %s \"\$GMPBENCH_SIDE\" >side"
  [[ $(<side) == "$label" && ! -e ran ]]
}

@test "a crash, a failed load and a count that is missing each keep the finished runs" {
  run -1 gmpbench profile --side "a=$serve" --side 'b=service-under-test -crash-at 100 serve' "${counted[@]}" -o crash.json
  [[ $output == *'gmpbench: run 1 of 10 of b: '* && $(jq -r '.results[0].label' crash.json) == a ]]
  run -1 gmpbench profile --runs 5 --label a --load "$load && mkdir \$((\$(ls -d [12] 2>/dev/null | wc -l) % 2 + 1))" -o load.json -- sh -c "$serve"
  [[ $output == *'run 3 of 5 of a: the load '* && $(labels load.json) == a,a ]]
  run -1 gmpbench profile --runs 5 --load "$load" --ops-from '(\d+) rows' -- sh -c "$serve"
  [[ $output == *'matches no line'* ]]
  nothing_is_left
}

@test "Ctrl-C keeps the finished runs, and the gate does not pass them" {
  # Bats would start gmpbench with the signal ignored. The load sends it in the seventh run.
  run -130 env --default-signal=INT sh -c 'export GMPBENCH=$$ && exec "$@"' sh gmpbench profile --side "a=$serve" --side "b=$serve" \
    --ops 3000 --load "$load; echo >>count; [ \$(wc -l <count) -lt 7 ] || { kill -INT \$GMPBENCH; sleep 60; }" -o runs.json
  [[ $(labels runs.json) == a,b,b,a,a,b ]]
  nothing_is_left
  run -4 gmpbench compare --by label runs.json --metric switches_per_op --fail-above 10000%
}

@test "options that cannot go together are refused before anything starts" {
  for options in '--side nolabel' '--side a=x --side a=y' '--side a=x -- touch started' '--pid 1 --procs 1,2' \
    '--runs 0 -- touch started' '--runs 1001 -- touch started' '--ops 5 --ops-from x -- touch started' \
    '--ops-from ( -- touch started' '--runs 2 --record x -- touch started'; do
    # shellcheck disable=SC2086
    run -2 gmpbench profile $options
  done
  [[ ! -e started ]]
}

# A root with the archive and one program in it: no shell, no libraries, no /dev and no /tmp.
make_root() {
  if ((EUID != 0)) || ! unshare --mount --pid --fork true; then skip 'needs root, and namespaces'; fi
  mkdir -p root/proc
  tar -xzf "$GMPBENCH_BUILD"/gmpbench-linux-*.tar.gz -C root
  cp "$PUBLIC/pingpong" root
  chmod 777 root
}

busy=(-test.bench=. -test.benchtime=1000000000x)

# start_container UNSHARE_OPTION... COMMAND...: sets `container` to its first process, as the host numbers it.
start_container() {
  unshare --mount --pid --fork --kill-child "$@" >/dev/null 3>&- &
  local starter=$!
  until container=$(pgrep -P $starter); do kill -0 $starter && sleep 0.05; done
  sleep 0.5
}

names_its_lines() {
  jq -e 'first(.results[] | select(.group == "site" and .name[:1] != "(")) | .value > 0 and (.name | test("pingpong_test.go:"))' "$1"
}

# However slow the machine is, the profile has enough CPU time in the end.
attach() {
  local seconds
  for seconds in 2 8 30; do "$@" --duration ${seconds}s && return || (($? == 4)) || return; done
  false
}

@test "the archive profiles and reports in an empty root" {
  make_root
  for user in 0 65534; do
    unshare --mount --pid --fork --mount-proc --root root --setuid $user --setgid $user /gmpbench/gmpbench profile \
      -o /$user.json -- /pingpong -test.bench=. -test.benchtime=6000000x
    names_its_lines root/$user.json
  done
  mv root/gmpbench root/moved # and with no /proc either
  chroot root /moved/gmpbench report /0.json /65534.json -o /both.html | grep '2 replicas'
}

@test "the host attaches to a container's first process, whose file has been replaced" {
  make_root
  start_container --user --map-root-user --root root /pingpong "${busy[@]}"
  cp /bin/true root/new && mv root/new root/pingpong
  attach root/gmpbench/gmpbench profile --pid "$container" -o host.json
  names_its_lines host.json
}

@test "a neighbour that shares only the PID namespace finds the program below a wrapper" {
  make_root
  mkdir app && mv root/pingpong app
  start_container sh -c "setpriv --reuid 65534 --regid 65534 --clear-groups app/pingpong ${busy[*]}; true"
  for user in 0 65534; do
    attach nsenter --pid --target "$container" unshare --mount --mount-proc --root root --setuid $user --setgid $user \
      /gmpbench/gmpbench profile --pid 1 -o /$user.json
    names_its_lines root/$user.json
  done
}
