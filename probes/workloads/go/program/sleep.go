package main

import (
	"sync/atomic"
	"time"
)

func init() { scenarios["sleep"] = sleep }

var sleepDuration = time.Millisecond

// lateNs is the sum of how late each wake-up has been, in a scenario that has timers.
var lateNs *atomic.Uint64

func sleep(s sizes, drive driver) error {
	const longestLead = 2
	var begun, leaders, wakeUps, late atomic.Uint64
	var wokeEarly atomic.Bool
	lateNs = &late
	nap := func(number uint64) {
		due := nanotime() + int64(sleepDuration)
		time.Sleep(sleepDuration)
		lateness := nanotime() - due
		if lateness < 0 {
			wokeEarly.Store(true)
		}
		late.Add(uint64(lateness))
		wakeUps.Add(1)
		latencies.add(lateness)
		turn(number)
	}
	goOn := make(chan uint64)
	startOthers(s, func(number uint64) {
		for naps := uint64(1); ; naps++ {
			nap(number)
			if naps >= begun.Load()+longestLead {
				leaders.Add(1)
				naps = <-goOn
			}
		}
	})
	host(s, drive, cycle{
		repeat: func(rounds uint64) {
			for ; rounds > 0; rounds-- {
				enough, round := wakeUps.Load()+(s.goroutines+1)/2, begun.Add(1)
				for left := leaders.Swap(0); left > 0; left-- {
					goOn <- round
				}
				for nap(0); wakeUps.Load() < enough; {
					nap(0)
				}
			}
		},
		units: wakeUps.Load,
		shape: shape{parks: inChannel, uncounted: true},
	})
	return expect(!wokeEarly.Load(), "no sleep ended early")
}
