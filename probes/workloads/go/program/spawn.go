package main

import "sync/atomic"

func init() {
	scenarios["spawn"] = func(s sizes, drive driver) error { return fanOut(s, drive, false) }
	scenarios["steal"] = func(s sizes, drive driver) error { return fanOut(s, drive, true) }
	scenarios["global-queue"] = globalQueue
}

// A busy creator keeps its P until all its goroutines but the one in runnext have been stolen and run. Each goroutine
// takes its number from the count, because a go statement with an argument would allocate.
func fanOut(s sizes, drive driver, busy bool) error {
	startOthers(s, func(uint64) {}) // all are alive at once, so that no later round needs to allocate one
	var unfinished atomic.Uint64
	finished := make(chan uint64)
	takeTurn := func() {
		number := unfinished.Add(^uint64(0)) + 1
		turn(number)
		if number == 1 {
			finished <- number
		}
	}
	switches := uint64(0)
	host(s, drive, cycle{
		repeat: func(rounds uint64) {
			for ; rounds > 0; rounds-- {
				turn(0)
				unfinished.Store(s.goroutines - 1)
				for started := uint64(1); started < s.goroutines; started++ {
					go takeTurn()
				}
				for busy && unfinished.Load() > 1 {
					relax()
				}
				<-finished
				switches += s.goroutines // each start, and the return of whichever came to finished first
			}
		},
		units: func() uint64 { return switches },
		shape: shape{parks: inChannel, parksARound: 1, setGoingByFirst: true},
	})
	return expect(unfinished.Load() == 0, "every goroutine ran")
}

// More goroutines are woken at once than a ring holds, so it spills into the global queue.
func globalQueue(s sizes, drive driver) error {
	var unfinished atomic.Uint64
	wake, finished := make(chan uint64), make(chan uint64)
	startOthers(s, func(number uint64) {
		for range wake {
			turn(number)
			if unfinished.Add(^uint64(0)) == 0 {
				finished <- number
			}
		}
	})
	turnsTaken := uint64(0)
	host(s, drive, cycle{
		repeat: func(rounds uint64) {
			for ; rounds > 0; rounds-- {
				turn(0)
				unfinished.Store(s.goroutines - 1)
				for number := uint64(1); number < s.goroutines; number++ {
					wake <- number
				}
				<-finished
				turnsTaken += s.goroutines
			}
		},
		units: switchCount(s, func() uint64 { return turnsTaken }),
		shape: shape{parks: inChannel, parksARound: s.goroutines},
	})
	return expect(unfinished.Load() == 0, "every goroutine ran")
}

// relax is one turn of a spin loop. Its stack check lets the goroutine be preempted, which assembly never is.
//
//go:noinline
func relax() { pause() }

func pause()
