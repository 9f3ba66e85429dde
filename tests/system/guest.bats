#!/usr/bin/env bats
# Boots arm64 Linux under qemu-system, whose PMU counts instructions exactly, and runs gmpbench there.
# GMPBENCH_BUILD is an arm64 build, and GMPBENCH_GUEST a folder with Debian's arm64 kernel and busybox.
# GMPBENCH_LIBRARIES lists the folders that hold the build's shared libraries.
# shellcheck disable=SC2016  # single quotes hold jq programs
load helpers

# Copies what the program needs from GMPBENCH_LIBRARIES into the guest's /lib.
copy_libraries() {
  local name found folders
  IFS=: read -ra folders <<<"$GMPBENCH_LIBRARIES"
  for name in $(readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
    [[ ! -e root/lib/$name ]] || continue
    found=$(find -L "${folders[@]}" -maxdepth 1 -name "$name" -print -quit)
    cp -L "$found" root/lib
    copy_libraries "$found"
  done
}

# boot CPU JOB [QEMU_OPTION...]: runs that job of guest_init.sh, and leaves the files that it wrote in the current
# folder. With no options the guest has one CPU, whose clock counts its instructions.
boot() {
  local options=("${@:3}")
  ((${#options[@]})) || options=(-icount 'shift=0,sleep=off')
  timeout 600 qemu-system-aarch64 -M virt -cpu "$1" -m 1024 "${options[@]}" -nic none \
    -display none -monitor none -serial stdio -no-reboot -kernel "$GMPBENCH_GUEST"/boot/vmlinuz-* -initrd initrd \
    -append "console=ttyAMA0 quiet panic=-1 -- $2" </dev/null | tr -d '\r' >console
  sed -n 's/^FILES //p' console | base64 -d | tar -xz || { cat console && false; }
}

setup_file() {
  make_public_folder
  cd "$PUBLIC" || return
  mkdir -p root/{bin,lib,etc,proc,sys,dev,tmp}
  cp -r "$GMPBENCH_BUILD/libexec" root
  cp "$GMPBENCH_BUILD/gmpbench" "$(find "$GMPBENCH_GUEST" -name busybox -type f -path '*bin/*')" root/bin
  install "$BATS_TEST_DIRNAME/guest_init.sh" root/init
  ln -s busybox root/bin/sh
  for program in root/bin/gmpbench root/libexec/gmpbench/arm64/*; do copy_libraries "$program"; done
  env -C "$CHECKOUT/tests/probes/profile/subject" GOARCH=arm64 CGO_ENABLED=0 \
    "${GO:-go}" build -buildvcs=false -ldflags=-s -o "$PUBLIC/root/bin/subject"
  chmod -R a+rX root
  (cd root && find . | cpio --quiet -o -H newc -R 0:0) >initrd
  boot max,pauth-impdef=on with_pmu
  boot cortex-a57,pmu=off without_pmu
  boot cortex-a57,pmu=off profiles
  boot cortex-a57,pmu=off harm -smp 2 # only from another CPU could a call be broken off
}

setup() { cd "$PUBLIC" || return; }

# succeeded NAME: shows that run's messages, and checks its exit code.
succeeded() {
  cat "$1.err"
  [[ $(<"$1.code") == 0 ]]
}

# agrees_with_stepping NAME METHOD
agrees_with_stepping() {
  local phase counted stepped
  succeeded "$1"
  for phase in g_to_g0 schedule g0_to_g outside total; do
    counted=$(figure "$1.json" $phase perf:instructions)
    stepped=$(figure "$1.json" $phase instructions)
    echo "# $1, $phase: counted $counted, stepped $stepped" >&3
    case $phase in
      g_to_g0 | g0_to_g) holds "$counted == $stepped" ;;
      total) holds "$counted / $stepped - 1 | fabs < 0.01" ;;
      # Stepping leaves out the vDSO's clock reads, and the hundred or so instructions that start and end a batch.
      *) holds "$counted - $stepped | fabs < 0.02 * $stepped + 0.2" ;;
    esac
    [[ $phase == total || $(figure "$1.json" $phase perf:instructions method) == "$2" ]]
  done
}

@test "counters read in user space agree with stepping, for a user who is not root" {
  agrees_with_stepping user_reads counter-user
}

# The worker is preempted while it counts, and a pair that was left so would cost 1% more from then on.
@test "the counted total is the same in every worker, and is the sum of the phases" {
  jq -e '[.results[] | select(.metric == "perf:instructions")] | debug |
    first(.[] | select(.phase == "total")) as $total | (map(.value) | add - $total.value) as $phases |
    $total.samples | length > 1 and all(. / $phases - 1 | fabs < 0.001)' user_reads.json
}

@test "counters read by system call agree with stepping" { agrees_with_stepping system_calls counter-syscall; }

@test "the default events are those that the PMU has, and emulated cycles are not shown" {
  [[ $(jq -c '[.results[].metric | select(startswith("perf:"))] | unique' user_reads.json) == \
    '["perf:cycles","perf:instructions"]' ]]
  [[ $(figure user_reads.json total perf:cycles status) == emulated ]]
  jq -e '[.results[] | select(.metric | test("(^|_|:)(ns|cycles)$"))] | length > 0 and all(.value == null)' user_reads.json
}

@test "the emulator is noticed, whichever CPU it copies" {
  jq -e '.machine.emulated and .machine.hypervisor == "QEMU TCG"' user_reads.json
  jq -e '.machine.emulated and .machine.hypervisor == "QEMU TCG"' no_pmu.json
}

@test "more events than the PMU has counters take several passes" {
  succeeded many_events
  jq -e '[.results[] | select(.phase == "g0_to_g" and (.metric | startswith("perf:")))] |
    length == 10 and (map(select(.status == "unavailable").metric) == ["perf:branch-misses"])' many_events.json
  holds "$(figure many_events.json g0_to_g perf:instructions) == $(figure many_events.json g0_to_g instructions)"
  [[ $(figure many_events.json total perf:branch-misses reason) == *'cannot count that event'* ]]
}

@test "list shows the events that the PMU has" {
  grep '^instructions ' list.txt
  run -1 grep '^branch-misses ' list.txt
}

# refused NAME CAUSE
refused() {
  succeeded "$1"
  [[ $(grep -c "$2" "$1.err") == 1 ]]
  [[ $(figure "$1.json" total perf:instructions) == null ]]
  [[ $(figure "$1.json" g_to_g0 perf:instructions status) == unavailable ]]
  holds "$(figure "$1.json" total instructions) > 5"
}

@test "a strict perf_event_paranoid is named, with the level that is enough" {
  refused no_permission 'perf_event_paranoid is 3.*paranoid=2'
}

@test "the archive profiles and reports in a root that holds nothing else" {
  mkdir -p more/empty/proc
  tar -xzf "$GMPBENCH_BUILD/gmpbench-linux-arm64.tar.gz" -C more/empty
  cp root/bin/subject more/empty
  (cd more && find . | cpio --quiet -o -H newc -R 0:0) >>initrd
  boot cortex-a57,pmu=off empty_root
  succeeded archive
  jq -e 'any(.results[]; (.name | startswith("main.often ")) and .value > 0)' archive.json
}

@test "a missing PMU is named, and software events still work" {
  refused no_pmu 'has no PMU'
  is_rare no_pmu.json total perf:page-faults 0.001
}

# shows NAME FILTER [JQ_OPTION...]
shows() {
  succeeded "$1"
  jq -e "${@:3}" 'def rows($name; $metric): .results[] | select((.name | startswith($name)) and .metric == $metric);'"$2" "$1.json" ||
    { jq -r '.notes[], .verdict[], (.results[] | [.name, .metric, .value, .low, .high] | @tsv)' "$1.json" && false; }
}

# knows_the_pair NAME SAMPLER POINTS: three quarters of its switches are at an inlined line.
knows_the_pair() {
  shows "$1" '[rows("main.often ", "main.seldom "; "schedule_share").value] as [$often, $seldom] |
    .sampling.sampler == $sampler and (rows("all"; "switches").value / $known - 1 | fabs < 0.02) and
    ($often / ($often + $seldom) - 0.75 | fabs) < $points / 100 and $often + $seldom > 0.85' \
    --arg sampler "$2" --argjson known "$(cut -d' ' -f2 "$1.err")" --argjson points "$3"
}

@test "profile finds the count and the lines of a known program, with each sampler" {
  knows_the_pair by_bpf bpf 5
  shows by_bpf '([rows("main."; "cpu_share").value] | add) > 0.9 * rows("all"; "cpu_share").value'
  knows_the_pair by_memory memory 15 # which has fewer samples of the scheduler
}

@test "profile names a go statement whose stacks grow, and a hog that makes timers late" {
  shows growth '.findings | any(.cause == "stack_growth" and (.site | startswith("main.growth ")))'
  shows hogs '.findings | any(.cause == "timers" and (.site | startswith("main.hog ")))'
}

@test "profile loses no signal, and breaks off no call" {
  for name in {signals,waits,long-calls}-{root,user}; do
    cat "$name.err"
    [[ $(<"$name.code") == [04] ]] # on a slow machine, too few samples may fall to the program for a verdict
    grep -q '^switches' "$name.err"
  done
}
