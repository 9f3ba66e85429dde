# shellcheck shell=bash disable=SC2154  # scripts/benchmark sets the variables
# Copies of the Go toolchain, for the parts that gate one against another.

# copy_tree NAME: leaves it in the current folder until the part ends.
copy_tree() {
  cp -RL --no-preserve=ownership "$("$go" env GOROOT)" "go-$1"
  chmod -R u+w "go-$1"
  trap 'rm -rf go-*/' EXIT
}

# A copy that does what added_work.go.txt is told to, and the ordinary benchmark as plain-base and plain-slow.
patched_tree() {
  copy_tree patched
  cp "$root/scripts/benchmarks/added_work.go.txt" go-patched/src/runtime/added_work.go
  sed -i -e 's/^func schedule() {$/&\n\taddedWork()/' -e '/^func sysmon() {$/,/^}/s/usleep(delay)/addedSleep(delay)/' \
    go-patched/src/runtime/proc.go
  [[ $(grep -c 'addedWork\|addedSleep' go-patched/src/runtime/proc.go) == 2 ]]
  CGO_ENABLED=0 env -C "$root/scripts/benchmarks/pingpong" "$go" test -c -o "$PWD/plain-base"
  CGO_ENABLED=0 env -C "$root/scripts/benchmarks/pingpong" -u GOROOT "$PWD/go-patched/bin/go" test -c -o "$PWD/plain-slow"
}

# plain_ratio CPU: the patched tree's slowdown by go test -bench, as the median of pairs of runs.
plain_ratio() {
  local side
  for _ in {1..21}; do
    for side in slow base; do
      taskset -c "$1" "./plain-$side" -test.bench . -test.benchtime 1000000x | awk '/^Benchmark/ { print $3 }'
    done | report '.[0] / .[1]'
  done | report median
}

last_cpu_of() { jq --raw-output '.machine.pinned_cpus | split(",") | last' "$1"; }

# judge LIMIT FILE LABEL METRIC: prints the gate's exit code, and the total's verdict and ratio against `base`.
judge() {
  local code=0
  jq --arg side "$3" '.results |= map(select(.label == "base" or .label == $side))' "$2" >pair.json
  "$gmpbench" compare pair.json --by label --fail-above "$1" --format json >verdict.json 2>/dev/null || code=$?
  jq --compact-output --argjson code "$code" --arg metric "$4" \
    '.rows[] | select(.phase == "total" and .metric == $metric) | {$code, verdict, ratio}' verdict.json
}
