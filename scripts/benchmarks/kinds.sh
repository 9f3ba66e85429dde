# the instructions of one switch by kind, in the model and in Go, as gdb steps them; amd64 only
# shellcheck shell=bash disable=SC2016,SC2154  # single quotes hold programs; scripts/benchmark sets the variables

# step_switches FUNCTION PROGRAM ARGUMENT...: prints the instructions from a call of FUNCTION on. Only its thread runs, so sysmon
# cannot preempt it. Calls of the C library and the vDSO, which lie high in memory, are not stepped.
step_switches() {
  printf '%s\n' 'set pagination off' 'set style enabled off' 'handle SIGURG nostop noprint nopass' "break *'$1'" \
    'ignore 1 20' run delete 'set language c' 'set scheduler-locking on' 'set $step = 0' 'while $step++ < 13000' \
    'if (long)$pc >> 32' 'tbreak **(void**)$sp' continue end 'x/i $pc' stepi end >steps.gdb
  GOMAXPROCS=1 taskset --cpu-list 0 gdb -batch -nx -x steps.gdb --args "${@:2}" goroutines=2 procs=1 buffer=0 \
    working_set=0 cpus=0 mode=run rounds=100000 2>/dev/null | grep '^=> '
}

# Sorts the last eight whole switches.
count_kinds() {
  awk -F '\t' -v name="$1" '
    NR == 1 { split($1, head, " "); border = head[2] }
    { split($1, head, " ") }
    head[2] == border { ++switches }
    {
      text = $2; sub(/ *(#|<).*/, "", text)
      kind = "registers"
      if (text ~ /^lock|^xchg.*\(/) kind = "locked"
      else if (text ~ /nop|^xchg +%ax,%ax/) kind = "nops"
      else if (text ~ /^call/) kind = "calls"
      else if (text ~ /^(j|ret)/) kind = "jumps"
      else if (text ~ /^(push|pop|leave)/ || (text !~ /^lea/ && text ~ /\(%r[sb]p/)) kind = "stack"
      else if (text !~ /^lea/ && text ~ /\(|%fs:/) kind = text ~ /(\)|%fs:[^,]*)$/ && text !~ /^(cmp|test|bt|prefetch)/ ? "stores" : "loads"
      ++count[switches, kind]
    }
    END {
      if (switches < 9) { print "Failed: gdb followed too few switches of " name; exit }
      printf "       %s:", name
      for (place = 1; place <= split("locked calls stores loads jumps registers stack nops", kinds, " "); ++place) {
        sum = 0
        for (one = switches - 8; one < switches; ++one) sum += count[one, kinds[place]]
        printf " %s %.0f", kinds[place], sum / 8
      }
      print ""
    }'
}

part() {
  [[ $other_arch == arm64 ]] || return 0
  install_packages gdb
  CGO_ENABLED=0 "$go" build -C "$root/probes/workloads/go/program" -o "$PWD/worker"
  local scenario
  for scenario in chan-pingpong yield; do
    step_switches gmp_mcall "${gmpbench%/*}/libexec/gmpbench/amd64/gmpbench-plain" runtime=gmp "scenario=$scenario" |
      count_kinds "$scenario, gmp"
    step_switches runtime.mcall ./worker "scenario=$scenario" | count_kinds "$scenario, Go"
  done
}
