# shellcheck shell=bash disable=SC2034  # the variables are for the scripts that source this file
# What scripts/run and scripts/test share. Everything here prints to standard error only.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)

case $(uname -m) in
  x86_64) other_arch=arm64 other_cpu=aarch64 ;;
  aarch64) other_arch=amd64 other_cpu=x86_64 ;;
  *)
    echo "gmpbench runs on Linux on amd64 and arm64, not on $(uname -sm)." >&2
    exit 1
    ;;
esac
sysroot=$root/build-sysroot
# What the tests fetch or work out once, for every checkout on this machine. It can be deleted at any time.
cache=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/gmpbench-tests

build_packages=(g++ cmake ninja-build libcli11-dev libfmt-dev libpfm4-dev libbenchmark-dev nlohmann-json3-dev
  libboost-dev libboost-context-dev libelf-dev libdw-dev libzydis-dev libutf8proc-dev libprotozero-dev zlib1g-dev libjs-chart.js
  libbpf-dev clang)
cross_packages=("g++-${other_cpu/_/-}-linux-gnu" qemu-user)

say() { echo "$*" >&2; }
has() { command -v "$1" >/dev/null; }

# Without apt there is no telling what is installed, so the list is kept for when the build fails.
unchecked_packages=()

install_packages() {
  if ! has apt-get; then
    unchecked_packages+=("$@")
    return
  fi
  local package output missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    has sudo || {
      say "Packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}"
      exit 1
    }
    as_root=(sudo)
  fi
  say "Installing with apt: ${missing[*]}"
  output=$(
    exec 2>&1 </dev/null
    # One broken third-party source fails the update, though the packages needed may be there.
    "${as_root[@]}" apt-get -qq update || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
      -o DPkg::Lock::Timeout=120 "${missing[@]}"
  ) || {
    tail -n 20 <<<"$output" >&2
    say "apt could not install them."
    exit 1
  }
}

set_up_cross_build() {
  install_packages "${cross_packages[@]}"
  "$root/scripts/sysroot" "$other_arch" "$sysroot"
}

# configure FOLDER [CMAKE_OPTION...]: runs CMake unless the folder was last configured just so.
configure() {
  local folder=$1 output generator=()
  shift
  [[ -f $folder/options && $(<"$folder/options") == "$*" ]] && return
  [[ -f $folder/CMakeCache.txt ]] || ! has ninja || generator=(-G Ninja)
  if ! output=$(cmake -S "$root" -B "$folder" "${generator[@]}" "$@" 2>&1); then
    say "$output"
    ((${#unchecked_packages[@]} == 0)) ||
      say "Install your distribution's equivalents of these Debian packages: ${unchecked_packages[*]}"
    exit 1
  fi
  echo "$*" >"$folder/options"
}
