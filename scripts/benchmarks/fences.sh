# why the phases of `bare`, timed alone, come to more than its round trip: the same loop with fences and no stamps
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold jq programs; scripts/benchmark sets the variables

# build_fenced N: the program fenced-N has that many fences at each border. It links the runtime of the build folder.
build_fenced() {
  local arch=amd64 here=$root/scripts/benchmarks/fences
  local flags=(-DFENCE=lfence '-DADD="add %0, %0"' '-DGMP_G_REGISTER="r14"' -mno-red-zone)
  [[ $other_arch == arm64 ]] || arch=arm64 flags=(-DFENCE=isb '-DADD="add %0, %0, %0"' '-DGMP_G_REGISTER="x28"' -ffixed-x18)
  flags+=(-I "$root" "-DFENCES=$1" "-DGMP_SWITCH_HOOKS=\"$here/hooks.inc\"" "-DGMP_SWITCH_ARCH=\"switch/$arch/arch.hpp\"")
  [[ -f main.o ]] ||
    g++ -c -O2 -std=c++20 -fno-omit-frame-pointer -include "$root/switch/g_register.hpp" "${flags[@]}" "$here/main.cpp"
  g++ "${flags[@]}" main.o "$root/switch/$arch"/*.S "${gmpbench%/*}/core/libgmp_core.a" -o "fenced-$1"
}

part() {
  local fences
  for fences in 0 1 2; do
    [[ -x fenced-$fences ]] || build_fenced $fences
    for _ in {1..5}; do "./fenced-$fences"; done | report median >"$fences.cycles"
  done
  measure bare.json --scenario bare
  # A second fence adds what a fence costs, and nothing else.
  report '(.[0] | shown("a round trip in a plain loop, cycles")),
    (2 * .[1] - .[2] | shown("with a fence at each border, less the fences"))' {0,1,2}.cycles
  report '(figures("total"; "cycles")[0] | shown("the total of gmpbench")),
    ([.[].results[] | select(.metric == "alone_cycles") | .value] | add | shown("its four phases, each timed alone"))' bare.json
}
