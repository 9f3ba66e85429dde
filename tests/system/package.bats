#!/usr/bin/env bats
# What a new user does with the last commit: clones it, follows the docs, copies the workflow, installs it.
# The tests share one clone, and the last one removes it.
load helpers

setup_file() {
  make_public_folder
  export clone=$PUBLIC/gmpbench GMPBENCH_URL=file://$CHECKOUT GOPROXY=off
  export CCACHE_BASEDIR=$clone
  git clone --quiet --depth 1 "$GMPBENCH_URL" "$clone"
}

# as_written PAGE: runs the commands on standard input in the clone, but for those that need root or an hour.
# If they fail, the end of their output is added to the file `failures`.
as_written() {
  local script started=$SECONDS
  {
    for name in sudo scripts/test $(cd "$clone" && echo scripts/benchmark*); do
      echo "$name() { echo \"not run: $name \$*\"; }"
    done
    cat
  } >script
  script=$PWD/script
  local -x GOCACHE
  GOCACHE=$(go env GOCACHE) # the one in the real home, which is warm
  (cd "$clone" && HOME=$PUBLIC/home PATH=$clone/build:$PATH timeout 900 bash -exo pipefail "$script") \
    </dev/null >log 2>&1 || { echo "$1:" && tail -n 30 log; } >>failures
  git -C "$clone" clean --quiet --force -d
  echo "# $1: $((SECONDS - started)) s" >&3
}

# run_job JOB: runs the `run` steps of the workflow's job as GitHub does. The clone is made, then swapped for
# the one that has been built.
run_job() {
  local workflow=$clone/packaging/github-workflow.yml step
  while IFS= read -rd '' step; do
    GITHUB_STEP_SUMMARY=$PWD/summary.md SCENARIOS=$(yq -r .env.SCENARIOS "$workflow") \
      bash --noprofile --norc -eo pipefail -c "$step" </dev/null
    [[ -L gmpbench ]] || { [[ -x gmpbench/scripts/run ]] && rm -rf gmpbench && ln -s "$clone" gmpbench; }
  done < <(yq -j ".jobs.$1.steps[] | select(.run) | .run + \"\\u0000\"" "$workflow")
  rm gmpbench
}

@test "scripts/run builds a fresh clone, and prints nothing but the result" {
  "$clone/scripts/run" switch --arch=native --format json >out.json
  is_main_result out.json
}

@test "scripts/run sets up the other architecture when asked for it" {
  "$clone/scripts/run" switch --arch=amd64,arm64 -o out.json
  [[ $(jq -c '[.results[] | select(.phase == "lr_save" and .metric == "instructions") | {(.arch): .value}] | add' \
    --sort-keys out.json) == '{"amd64":0,"arm64":3}' ]]
}

@test "every command in the README, the docs and the man page works as written" {
  mkdir -p "$PUBLIC/home"
  grep -q '^```sh$' "$clone/README.md"
  for page in "$clone"/README.md "$clone"/docs/*.md; do
    awk '/^ *```/ { inside = !inside && /```(sh|bash|shell)$/; next } inside' "$page" | as_written "${page#"$clone"/}"
  done
  sed -n '/^\.EX/,/^\.EE/{/^\./d; s/\\-/-/g; p}' "$clone/packaging/gmpbench.1.in" | as_written 'the man page'
  [[ ! -e failures ]] || { cat failures && false; }
}

@test "the workflow measures on each runner, and compares them in the summary" {
  RUNNER=first-runner run_job measure
  RUNNER=second-runner run_job measure
  run_job compare
  grep -q first-runner summary.md
  grep -q second-runner summary.md
  [[ -s report.html && -s report.csv ]]
}

@test "the workflow's gate passes a change that keeps the toolchain" {
  mkdir base head
  printf 'module example\n\ngo 1.19\n\ntoolchain %s\n' "$(go env GOVERSION)" | tee base/go.mod >head/go.mod
  run_job gate
  grep -q head summary.md
}

@test "the workflow's gate fails if it cannot get the toolchain that go.mod asks for" {
  mkdir base head
  printf 'module example\n\ngo 1.19\n\ntoolchain %s\n' "$(go env GOVERSION)" >base/go.mod
  printf 'module example\n\ngo 1.99\n' >head/go.mod
  step=$(yq -r '.jobs.gate.steps[].run // "" | select(contains("go_of"))' "$clone/packaging/github-workflow.yml")
  run bash --noprofile --norc -eo pipefail -c "$step"
  [[ $status == 1 && $output == *go1.99.0* ]]
}

@test "the workflow for a service fails a pull request that adds a hand-off" {
  cp -r "$clone/tests/system/service" base
  cp -r base head
  sed -i 's/"hand-off", false/"hand-off", true/' head/main.go
  export PACKAGE=. ARGUMENTS=serve DELAY=50ms LOAD='bin/base/service load' LOAD_PACKAGES='' OPS_FROM='(\d+) requests' \
    RUNS=5 LIMIT=3% GITHUB_STEP_SUMMARY=$PWD/summary.md GOMAXPROCS=1
  ln -s "$clone" gmpbench
  steps=$(yq -r '.jobs.gate.steps[] | select(.name) | .run' "$clone/packaging/github-profile-gate.yml")
  run -3 bash --noprofile --norc -eo pipefail -c "$steps"
  grep -q 'switches_per_op' summary.md
  [[ -s gate.html ]]
}

@test "the .deb and the installed build work for another user once the checkout is gone" {
  cmake --install "$clone/build" --prefix "$PWD/installed"
  cpack --config "$clone/build/CPackConfig.cmake" -B "$PWD"
  apt-get --simulate install ./gmpbench_*.deb
  [[ $(dpkg-deb --field gmpbench_*.deb Depends) == *libpfm4* ]]
  dpkg-deb --extract gmpbench_*.deb unpacked
  rm -rf "$clone"
  for bin in installed/bin unpacked/usr/bin; do
    unprivileged $bin/gmpbench switch --format json >out.json
    is_main_result out.json
    unprivileged $bin/gmpbench report out.json --format html | grep -c 'Chart\.js'
  done
  unprivileged unpacked/usr/bin/gmpbench trace --arch=arm64 | grep -ci lr
  GOCACHE=$PWD/go-cache unprivileged unpacked/usr/bin/gmpbench switch --runtime go --max-time 200ms -o go.json
  holds "$(figure go.json total ns) > 1"
}
