// Prints percentiles of the time from a send until its receiver runs, while the sender stays busy. Needs two CPUs.
package main

import (
	"fmt"
	"slices"
	"time"
)

func main() {
	const sends = 5000
	times := make(chan time.Time, sends)
	go func() {
		for range sends {
			now := time.Now()
			times <- now
			for time.Since(now) < 200*time.Microsecond {
			}
		}
		close(times)
	}()
	waits := make([]time.Duration, 0, sends)
	for sent := range times {
		waits = append(waits, time.Since(sent))
	}
	slices.Sort(waits)
	fmt.Printf("{\"p50_ns\": %d, \"p99_ns\": %d}\n", waits[sends/2], waits[sends*99/100])
}
