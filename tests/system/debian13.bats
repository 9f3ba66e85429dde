#!/usr/bin/env bats
# Builds and measures on Debian 13, whose compiler and libraries are newer. GMPBENCH_DEBIAN is its folder.
# One build serves both tests: the first leaves out the optional libraries, and the second adds them.
# shellcheck disable=SC2016  # the quoted commands are for another shell
load helpers

inside() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" "$CHECKOUT/scripts/debian" trixie "$GMPBENCH_DEBIAN" "$@"
}

# build_with CMAKE_OPTION...
build_with() {
  inside bash -ec '
    source scripts/common.sh
    install_packages "${build_packages[@]}" ccache
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache
    configure /build -DGMPBENCH_QUICK_BUILD=ON -DGMPBENCH_WERROR=ON "$@"
    cmake --build /build --parallel "$(nproc)" --target gmpbench -- --quiet -k 0' - "$@"
}

# The folder outlives the checkout, and only the compiler's cache and the packages may carry over.
setup_file() {
  make_public_folder
  inside rm -rf /build
}

@test "without Chart.js and Boost.Context it builds and measures, and says what is missing" {
  build_with -DGMPBENCH_CHART_JS=OFF -DCMAKE_DISABLE_FIND_PACKAGE_boost_context=ON
  inside /build/gmpbench switch --max-time 200ms --format json >out.json
  is_main_result out.json
  run -2 inside /build/gmpbench switch --runtime boost
  [[ $output == *'built without'*Boost.Context* ]]
  run -0 --separate-stderr inside /build/gmpbench report /dev/stdin --format html <out.json
  [[ $output == *'<table'* && ${stderr?} == *'built without Chart.js'* ]]
}

@test "with them it measures Boost and draws charts" {
  build_with -UGMPBENCH_CHART_JS -DCMAKE_DISABLE_FIND_PACKAGE_boost_context=OFF
  inside /build/gmpbench switch --runtime boost --max-time 200ms --format json >out.json
  holds "$(figure out.json total instructions) > 5"
  run -0 --separate-stderr inside /build/gmpbench report /dev/stdin --format html <out.json
  [[ $output == *'Chart.js v'* && -z ${stderr?} ]]
}
