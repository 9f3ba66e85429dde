package main

// A token goes round a ring of goroutines, and grows by one at each hop.

import (
	"runtime"
	"sync"
)

func init() {
	scenarios["chan-pingpong"] = func(s sizes, drive driver) error { return channelRing(s, drive, ringPlan{laps: 1}) }
	scenarios["locked-thread"] = lockedThread
	scenarios["select"] = selectRing
	scenarios["mutex"] = mutexRing
}

func hostRing(s sizes, drive driver, token *uint64, laps uint64, expected shape, repeat func(rounds uint64)) error {
	expected.parksARound = laps * s.goroutines
	done := host(s, drive, cycle{
		repeat: repeat,
		units:  switchCount(s, func() uint64 { return *token }),
		shape:  expected,
	})
	return expect(*token == done*laps*s.goroutines, "the token visited every goroutine")
}

func makeChannels(count uint64, capacity int) []chan uint64 {
	channels := make([]chan uint64, count)
	for i := range channels {
		channels[i] = make(chan uint64, capacity)
	}
	return channels
}

// The kernel orders the threads otherwise for a while after each pause between batches, so a round is many laps.
func lockedThread(s sizes, drive driver) error {
	return channelRing(s, drive, ringPlan{laps: 128, locksThreads: true})
}

type ringPlan struct {
	laps         uint64 // in a round
	locksThreads bool
	awaitMarking func() // set if the collector runs
}

func channelRing(s sizes, drive driver, plan ringPlan) error {
	prepare := func() {
		if plan.locksThreads {
			runtime.LockOSThread()
		}
	}
	links := makeChannels(s.goroutines, 0)
	startOthers(s, func(number uint64) {
		prepare()
		own, next := links[number], links[(number+1)%s.goroutines]
		for {
			token := <-own
			turn(number)
			next <- token + 1
		}
	})
	prepare()
	collects := plan.awaitMarking != nil
	token, expected := uint64(0), shape{parks: inChannel, collects: collects, uncounted: collects}
	if s.goroutines == 2 && s.procs == 1 && !collects {
		expected.parks = []string{inReceive}
	}
	return hostRing(s, drive, &token, plan.laps, expected, func(rounds uint64) {
		if rounds *= plan.laps; rounds == 0 {
			return
		}
		if collects {
			plan.awaitMarking()
		}
		select {
		case links[1] <- token + 1:
		default: // a preemption has left the pair parking in its sends
			runtime.Gosched()
			links[1] <- token + 1
		}
		for {
			token = <-links[0]
			turn(0)
			if rounds--; rounds == 0 {
				return
			}
			links[1] <- token + 1
		}
	})
}

// The slot in each link is used only while its goroutine is late, and keeps the one before from parking in the send.
func selectRing(s sizes, drive driver) error {
	links, stops := makeChannels(s.goroutines, 1), makeChannels(s.goroutines, 0)
	startOthers(s, func(number uint64) {
		own, next, stop := links[number], links[(number+1)%s.goroutines], stops[number]
		for {
			select {
			case token := <-own:
				turn(number)
				next <- token + 1
			case <-stop:
			}
		}
	})
	token := uint64(0)
	return hostRing(s, drive, &token, 1, shape{parks: []string{inSelect}}, func(rounds uint64) {
		for ; rounds > 0; rounds-- {
			links[1] <- token + 1
			select {
			case token = <-links[0]:
			case <-stops[0]:
			}
			turn(0)
		}
	})
}

// Each mutex is kept locked, so that its goroutine parks on it until the one before unlocks it.
func mutexRing(s sizes, drive driver) error {
	links := make([]struct {
		sync.Mutex
		token uint64
	}, s.goroutines)
	for i := range links {
		links[i].Lock()
	}
	startOthers(s, func(number uint64) {
		own, next := &links[number], &links[(number+1)%s.goroutines]
		for {
			own.Lock()
			turn(number)
			next.token = own.token + 1
			next.Unlock()
		}
	})
	token := uint64(0)
	return hostRing(s, drive, &token, 1, shape{parks: []string{inMutex}}, func(rounds uint64) {
		for ; rounds > 0; rounds-- {
			links[1].token = token + 1
			links[1].Unlock()
			links[0].Lock()
			token = links[0].token
			turn(0)
		}
	})
}
