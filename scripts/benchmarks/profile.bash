# shellcheck shell=bash disable=SC2016,SC2154,SC2034  # single quotes hold jq programs; scripts/benchmark sets the variables
# What the benchmarks of `profile` share. They need root, and run their programs as an ordinary user.
# PROFILE_GO lists the toolchains, the oldest first (default: $GO).

profile_seconds=${PROFILE_SECONDS:-20}
read -ra profile_toolchains <<<"${PROFILE_GO:-$go}"
profile_jq='def row($group; $name; $metric):
    .results[] | select(.group == $group and (.name | startswith($name)) and .metric == $metric);
  def share($group; $name): [row($group; $name; "cpu_share").value] | add // 0;'
ordinary=(setpriv --reuid 65534 --regid 65534 --clear-groups env)
port=18473

# Leaves the programs in the folder `public`, with a build of the tests' subject for each name in `subjects`.
prepare_profile() {
  install_packages wrk
  public=$(mktemp -d)
  chmod 777 "$public"
  trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$public"' EXIT
  cp "$gmpbench" "$public/gmpbench"
  CGO_ENABLED=0 env -C "$root/scripts/benchmarks/profile" "${profile_toolchains[-1]}" build -buildvcs=false -o "$public" ./...
  local toolchain
  subjects=()
  for toolchain in "${profile_toolchains[@]}"; do
    subjects+=("$public/$("$toolchain" env GOVERSION)")
    CGO_ENABLED=1 CC=cc env -C "$root/tests/probes/profile/subject" "$toolchain" build -buildvcs=false -ldflags='-s -w' -o "${subjects[-1]}"
  done
}

# as WHO COMMAND...: WHO is root or user.
as() { if [[ $1 == root ]]; then "${@:2}"; else "${ordinary[@]}" "${@:2}"; fi; }

# watch_as WHO FILE ARGUMENT...
watch_as() { as "$1" "$public/gmpbench" profile --format json "${@:3}" >"$2" 2>"$2.printed" || (($? == 4)); }

end_jobs() {
  kill "$@" 2>/dev/null || true
  wait "$@" 2>/dev/null || true
}

# start_server NAME SECONDS: one of Debian's servers, on loopback only, and a load that ends by itself. Sets `server`,
# its command, and the PIDs `process` and `loader`.
start_server() {
  local home=$public/home-$1 load
  # Unpacked and not installed, so that no service starts.
  if [[ ! -d $public/usr ]]; then
    apt-get download -qq caddy nats-server etcd-server 2>/dev/null
    for package in ./*.deb; do dpkg -x "$package" "$public"; done
    chmod 777 "$public"
  fi
  install -d -o 65534 "$home"
  case $1 in
    caddy)
      printf '{\nadmin localhost:%s\nauto_https off\n}\n:%s {\nbind 127.0.0.1\nrespond hello\n}\n' $((port + 1)) $port >"$home/Caddyfile"
      server=("$public/usr/bin/caddy" run --config "$home/Caddyfile" --adapter caddyfile)
      load=(wrk -t1 -c"${CONNECTIONS:-32}" -d"$2s" "${@:3}" "http://127.0.0.1:$port/")
      ;;
    nats-server)
      server=("$public/usr/sbin/nats-server" --addr 127.0.0.1 --port "$port")
      load=(env GOMAXPROCS=1 "$public/natsload" "127.0.0.1:$port" "$2s")
      ;;
    etcd)
      server=("$public/usr/bin/etcd" --data-dir "$home/data" --listen-peer-urls "http://127.0.0.1:$((port + 1))" --enable-pprof
        --listen-client-urls "http://127.0.0.1:$port" --advertise-client-urls "http://127.0.0.1:$port")
      echo "wrk.method = 'POST'; wrk.body = '{\"key\": \"a2V5\"}'" >range.lua
      load=(wrk -t1 -c4 -d"$2s" -s range.lua "http://127.0.0.1:$port/v3/kv/range")
      ;;
  esac
  HOME=$home "${ordinary[@]}" "${server[@]}" >"$1.log" 2>&1 &
  process=$!
  sleep 1.5
  "${load[@]}" >"$1.load" &
  loader=$!
  sleep 0.5
}
