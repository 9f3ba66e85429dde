# shellcheck shell=bash disable=SC2154  # scripts/benchmark sets the variables
# Copies of the Go toolchain, for the parts that gate one against another.

# copy_tree NAME: leaves it in the current folder until the part ends.
copy_tree() {
  cp -RL --no-preserve=ownership "$("$go" env GOROOT)" "go-$1"
  chmod -R u+w "go-$1"
  trap 'rm -rf go-*/' EXIT
}

# A copy whose `schedule` first does what added_work.go.txt is told to.
patched_tree() {
  copy_tree patched
  cp "$root/scripts/benchmarks/added_work.go.txt" go-patched/src/runtime/added_work.go
  sed -i 's/^func schedule() {$/&\n\taddedWork()/' go-patched/src/runtime/proc.go
  grep -q addedWork go-patched/src/runtime/proc.go
}

# judge LIMIT FILE LABEL METRIC: prints the gate's exit code, and the total's verdict and ratio against `base`.
judge() {
  local code=0
  jq --arg side "$3" '.results |= map(select(.label == "base" or .label == $side))' "$2" >pair.json
  "$gmpbench" compare pair.json --by label --fail-above "$1" --format json >verdict.json 2>/dev/null || code=$?
  jq --compact-output --argjson code "$code" --arg metric "$4" \
    '.rows[] | select(.phase == "total" and .metric == $metric) | {$code, verdict, ratio}' verdict.json
}
