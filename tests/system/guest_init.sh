#!/bin/sh
# The first process of the guest that guest.bats boots. It runs one job, prints the files made, and powers off.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
printf '%s\n' root:x:0:0::/tmp:/bin/sh user:x:1000:1000::/tmp:/bin/sh >/etc/passwd
chmod 777 /tmp
cd /tmp || exit

# measure NAME OPTIONS
measure() {
  su user -c "gmpbench switch $2 --format json" >"$1.json" 2>"$1.err"
  echo $? >"$1.code"
}

empty_root() {
  mount -t proc proc /empty/proc
  chroot /empty /gmpbench/gmpbench profile -o /archive.json -- /subject pair 3s >/dev/null 2>archive.err
  chroot /empty /gmpbench/gmpbench report /archive.json --format json >archive.json 2>>archive.err
  echo $? >archive.code
}

with_pmu() {
  sysctl -q kernel.perf_event_paranoid=3
  measure no_permission '--scenario bare --events instructions'
  sysctl -q kernel.perf_event_paranoid=2
  gmpbench list >list.txt
  measure system_calls '--scenario bare --events instructions'
  sysctl -q kernel.perf_user_access=1
  measure user_reads ''
  measure many_events '--scenario bare --events r8,r08,r008,r0008,r11,r011,r0011,page-faults,branch-misses,instructions'
}

without_pmu() {
  sysctl -q kernel.perf_event_paranoid=2
  measure no_pmu '--scenario bare --events instructions,page-faults'
}

# profile NAME USER ARGUMENTS
profile() {
  su "$2" -c "gmpbench profile --format json -- subject $3" >"$1.json" 2>"$1.err"
  echo $? >"$1.code"
}

profiles() {
  profile by_bpf root 'pair 6s'
  profile by_memory user 'pair 6s'
  profile growth root 'growth 1500ms'
  profile hogs user 'hogs 3s'
}

harm() {
  export GODEBUG=asyncpreemptoff=1
  for user in root user; do
    profile "signals-$user" $user 'signals 3s'
    profile "waits-$user" $user 'waits 3s'
    profile "long-calls-$user" $user 'long-calls 3s'
  done
}

"$1"
tar -cz . | base64 | sed 's/^/FILES /'
poweroff -f
