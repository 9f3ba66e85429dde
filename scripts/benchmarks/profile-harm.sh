# gmpbench profile: the tests of harm, for a minute each
# shellcheck shell=bash disable=SC2154  # scripts/benchmark sets the variables

# The tests' own build has the seccomp filter that they need.
part() {
  "$root/scripts/test" native >/dev/null
  if GMPBENCH_BUILD=$root/build-test HARM_SECONDS=${HARM_SECONDS:-60} HARM_STOPS=1000 bats "$root/tests/system/profile_harm.bats"; then
    echo 'met    no harm'
  else
    echo 'MISSED no harm'
  fi
}
