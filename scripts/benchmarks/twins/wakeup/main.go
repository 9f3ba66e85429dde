// Prints percentiles of the time from a send until its receiver runs, while the sender stays busy. Needs two CPUs.
package main

import (
	"fmt"
	"sort"
	"time"
)

func main() {
	// As in gmpbench, the waits of the first 35 ms are left out: the kernel is still placing the new threads.
	const warmUp, sends = 175, 10000
	times := make(chan time.Time, warmUp+sends)
	go func() {
		for i := 0; i < warmUp+sends; i++ {
			now := time.Now()
			times <- now
			for time.Since(now) < 200*time.Microsecond {
			}
		}
		close(times)
	}()
	waits := make([]time.Duration, 0, warmUp+sends)
	for sent := range times {
		waits = append(waits, time.Since(sent))
	}
	waits = waits[warmUp:]
	sort.Slice(waits, func(i, j int) bool { return waits[i] < waits[j] })
	fmt.Printf("{\"p50_ns\": %d, \"p99_ns\": %d}\n", waits[sends/2], waits[sends*99/100])
}
