package main

import "runtime/metrics"

// switchCount returns a function that counts switches. With one P that is exact, which the scenario supplies.
//
// With several, a goroutine cannot see whether it parked. But the runtime times one in eight of each goroutine's waits
// in a run queue, for a histogram that it always keeps. Reading that allocates only the first time, and stops nobody.
// A scenario must count otherwise if it starts goroutines, of which nearly two in eight are timed, or makes system
// calls, whose returns are timed before Go 1.26.
func switchCount(s sizes, exact func() uint64) func() uint64 {
	if s.procs == 1 {
		return exact
	}
	const trackingPeriod = 8
	waits := []metrics.Sample{{Name: "/sched/latencies:seconds"}}
	return func() (switches uint64) {
		metrics.Read(waits)
		for _, count := range waits[0].Value.Float64Histogram().Counts {
			switches += trackingPeriod * count
		}
		return switches
	}
}
