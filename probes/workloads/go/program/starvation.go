package main

import (
	"runtime"
	"sync/atomic"
	"syscall"
)

func init() {
	scenarios["starvation-none"] = func(s sizes, drive driver) error { return starvation(s, drive, false, false) }
	scenarios["starvation-call"] = func(s sizes, drive driver) error { return starvation(s, drive, true, false) }
	scenarios["starvation-signal"] = func(s sizes, drive driver) error { return starvation(s, drive, false, true) }
}

// With SIGURG ignored, the runtime behaves as under GODEBUG=asyncpreemptoff=1.
func starvation(s sizes, drive driver, calls, signals bool) error {
	const hogNs, ignore = 50e6, 1
	if !signals {
		setSignalHandler(syscall.SIGURG, ignore, &runtimeHandler)
	}
	var hogging atomic.Bool
	finished := make(chan bool)
	hog := func() {
		turn(1)
		hogging.Store(true)
		// Neither the load nor the clock has a stack check.
		for end := nanotime() + hogNs; hogging.Load() && nanotime() < end; {
			for step := 0; step < 20000; step++ {
			}
			if calls {
				functionWithPrologue()
			}
		}
		finished <- true
	}
	waits := uint64(0)
	host(s, drive, cycle{
		repeat: func(rounds uint64) {
			for ; rounds > 0; rounds-- {
				turn(0)
				go hog()
				for !hogging.Load() {
					runtime.Gosched()
				}
				hogging.Store(false)
				<-finished
				waits++
			}
		},
		units: func() uint64 { return waits },
		shape: shape{parks: inChannel, uncounted: true},
	})
	return nil
}
