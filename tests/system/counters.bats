#!/usr/bin/env bats
# Counters, as far as any machine can show them. guest.bats has those that need a PMU.
load helpers

setup_file() { install_build; }

needs_event() { gmpbench list | grep -q "^$1 " || skip "$1 cannot be counted here"; }

@test "an unknown event is bad usage" {
  run -2 gmpbench switch --events cycles,no-such-event
  [[ $output == *"'no-such-event'"*'gmpbench list'* ]]
}

@test "a switch takes no page fault in any phase" {
  needs_event page-faults
  gmpbench switch --max-time 200ms --events Page-Faults,page-faults -o out.json
  is_rare out.json total perf:page-faults 0.001
  for phase in g_to_g0 schedule g0_to_g outside; do
    is_rare out.json $phase perf:page-faults 0.01
    [[ $(figure out.json $phase perf:page-faults method) == counter-syscall ]]
  done
}

@test "a switch between threads is one in the kernel, and one between goroutines is none" {
  needs_event context-switches
  gmpbench switch --max-time 200ms --events context-switches --runtime threads -o threads.json
  holds "$(figure threads.json total perf:context-switches) | . > 0.9 and . < 2.1"
  gmpbench switch --max-time 200ms --events context-switches -o gmp.json
  is_rare gmp.json total perf:context-switches 0.01
}

@test "morestack and signal preemption survive reads at their borders" {
  needs_event page-faults
  for scenario in stack-growth preempt-signal; do
    gmpbench switch --max-time 50ms --events page-faults --scenario $scenario -o out.json
    is_rare out.json g_to_g0 perf:page-faults 0.1
  done
}

@test "Go has totals only, without the cost of starting its process" {
  needs_event page-faults
  gmpbench switch --max-time 50ms --events page-faults,task-clock --runtime go -o out.json
  is_rare out.json total perf:page-faults 0.01
  holds "$(figure out.json total perf:task-clock) | . > 10 and . < 10000"
  [[ $(figure out.json schedule perf:page-faults status) == unavailable ]]
}

@test "under a seccomp filter, timing works, counters are unavailable, and one note says why" {
  run -0 --separate-stderr confine 1 perf_event_open gmpbench switch --max-time 200ms --events cycles,page-faults \
    --format csv -o out.json
  is_main_result out.json
  for event in cycles page-faults; do
    [[ $(figure out.json total perf:$event) == null ]]
    [[ $(figure out.json schedule perf:$event status) == unavailable ]]
  done
  [[ $(grep -c seccomp <<<"${stderr?}") == 1 ]]
}
