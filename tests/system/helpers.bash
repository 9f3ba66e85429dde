# shellcheck shell=bash
# What the system tests share. GMPBENCH_BUILD names the build folder under test.
bats_require_minimum_version 1.5.0

CHECKOUT=$(realpath "$BATS_TEST_DIRNAME/../..")
export CHECKOUT

# A folder that every user may enter. Bats keeps its own private.
make_public_folder() {
  PUBLIC=$(mktemp -d)
  chmod 755 "$PUBLIC"
  export PUBLIC
}

# Installs the build under a prefix with a space in its name, and puts it first on the PATH.
install_build() {
  make_public_folder
  export INSTALLED="$PUBLIC/a prefix"
  (umask 022 && cmake --install "$GMPBENCH_BUILD" --prefix "$INSTALLED" "$@" >/dev/null)
  install -m 755 "$GMPBENCH_BUILD/tests/system/confine" "$INSTALLED/bin"
  export PATH=$INSTALLED/bin:$PATH
}

teardown_file() { rm -rf "$PUBLIC"; }

setup() {
  cd "$(mktemp -d -p "$PUBLIC")" || return
  chmod 777 .
}

# Runs a command as a user who is not root and has no home.
unprivileged() {
  if ((EUID == 0)); then
    HOME=/nonexistent setpriv --reuid 65534 --regid 65534 --clear-groups env "$@" # setpriv itself may still run what root may
  else
    HOME=/nonexistent "$@"
  fi
}

# figure FILE PHASE METRIC [KEY]: that key, by default the value, of one row of a result file.
figure() {
  jq -er --arg phase "$2" --arg metric "$3" --arg key "${4:-value}" \
    '[.results[] | select(.phase == $phase and .metric == $metric)] | if length == 1 then .[0][$key] | tostring else null end' "$1"
}

# holds EXPRESSION: succeeds if this arithmetic on decimals is true. In jq, null is less than any number.
holds() {
  [[ $1 != *null* ]] && jq -en "$1" >/dev/null && return
  echo "not true: $1" >&2
  return 1
}

# is_rare FILE PHASE METRIC BOUND. A count that only some processes meet has no value, and its reason bounds it.
is_rare() {
  if [[ $(figure "$1" "$2" "$3" status) == unresolved ]]; then
    [[ $(figure "$1" "$2" "$3" reason) =~ it\ is\ under\ (.+)$ ]] && holds "${BASH_REMATCH[1]} <= $4"
  else
    holds "$(figure "$1" "$2" "$3") < $4"
  fi
}

# Succeeds if the file is a whole result of the main job, with a time, and a count for every phase.
is_main_result() {
  local phase
  jq -e '.complete' "$1" >/dev/null
  holds "$(figure "$1" total ns) > 1"
  for phase in g_to_g0 schedule g0_to_g outside total; do
    holds "$(figure "$1" $phase instructions) > 5"
    figure "$1" $phase ns status >/dev/null
  done
}
