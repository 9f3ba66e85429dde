# shellcheck shell=bash disable=SC2016  # single quotes hold jq programs
# What the tests of `profile` share. GMPBENCH_PROFILE_GO lists the toolchains between colons, the oldest first.
load helpers

SUBJECT=$CHECKOUT/tests/probes/profile/subject
IFS=: read -ra TOOLCHAINS <<<"${GMPBENCH_PROFILE_GO:-$(command -v go)}"
# The name of each one's build of the subject.
RELEASES=("${!TOOLCHAINS[@]}") RELEASES=("${RELEASES[@]/#/subject-}")

# build TOOLCHAIN NAME [FLAG...]
build() { env -C "$SUBJECT" CGO_ENABLED=1 CC=cc "$1" build -buildvcs=false -o "$PUBLIC/$2" "${@:3}"; }

setup_file() {
  make_public_folder
  install -m 755 "$GMPBENCH_BUILD/gmpbench" "$GMPBENCH_BUILD/tests/system/confine" "$PUBLIC"
  export PATH=$PUBLIC:$PATH GOMAXPROCS=1
  local index
  for index in "${!TOOLCHAINS[@]}"; do build "${TOOLCHAINS[index]}" "${RELEASES[index]}" -ldflags='-s -w'; done
  cp "$PUBLIC/${RELEASES[-1]}" "$PUBLIC/subject"
}

teardown() {
  [[ ! -v started ]] || kill -KILL "$started" 2>/dev/null || true
  [[ ! -v group ]] || until rmdir "$group" 2>/dev/null; do sleep 0.01; done
}

# profile [WRAPPER...] -- ARGUMENT...: leaves profile.json, and what the command printed in `printed`.
profile() {
  local wrapper=()
  while [[ $1 != -- ]]; do wrapper+=("$1") && shift; done
  shift
  "${wrapper[@]}" gmpbench profile --format json "$@" >profile.json 2>printed || { cat printed && false; }
}

# Only the sampler that needs privilege sees single instructions.
needs_bpf() {
  gmpbench profile --format json -- subject do-nothing 100ms >sampler.json 2>/dev/null || (($? == 4))
  [[ $(jq -r .sampling.sampler sampler.json) != memory ]] || skip "the bpf sampler is not permitted here"
}

# row GROUP NAME METRIC [KEY]
row() {
  jq -r --arg group "$1" --arg name "$2" --arg metric "$3" --arg key "${4:-value}" \
    '[.results[] | select(.group == $group and .name == $name and .metric == $metric)][0][$key]' profile.json
}

# line MARK: the file and the number of the subject's line that has this mark in its comment.
line() { (cd "$SUBJECT" && grep -n "site: $1\$" ./*.go | cut -d: -f1,2 | cut -c3-); }

# printed WORD: the number that the subject printed after it.
printed() { awk -v word="$1" '$1 == word { sum += $2 } END { print sum }' printed; }

# shows FILTER [JQ_OPTION...]: the filter is true of the profile.
shows() {
  jq -e "${@:2}" "$1" profile.json >/dev/null && return
  jq -r '.verdict[], .notes[], (.results[] | select(.value != 0) | [.group, .name, .metric, .value, .low, .high, .reason] | @tsv)' profile.json | head -n 120
  echo "not true: $1 ${*:2}"
  return 1
}

# start [WRAPPER...] COMMAND...: runs it in the background, and waits for the subject. `started` is then the subject's
# PID, and `job` the one to wait for.
start() {
  rm -f pid
  SUBJECT_PID=$PWD/pid "$@" >subject.out 2>&1 3>&- &
  # shellcheck disable=SC2034  # for the tests
  job=$!
  until [[ -s pid ]]; do kill -0 $! && sleep 0.01 || return; done
  started=$(<pid)
}

state_of() { awk '$1 == "State:" { print $2 }' "/proc/$1/status"; }

# refuses CODE TEXT COMMAND...
refuses() {
  local code=0
  "${@:3}" 2>complaint || code=$?
  cat complaint
  grep -qF -- "$2" complaint
  ((code == $1))
}
