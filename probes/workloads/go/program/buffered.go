package main

import "math/bits"

func init() { scenarios["chan-buffered"] = chanBuffered }

// With one P, a goroutine can see that the other has run since it last did.
type switchCounter struct {
	running, switches uint64
	_                 padding
}

func (c *switchCounter) notice(number uint64) {
	if c.running != number {
		c.running = number
		c.switches++
	}
}

func chanBuffered(s sizes, drive driver) error {
	values, sums := make(chan uint64, s.buffer), make(chan uint64)
	var shared, unshared switchCounter
	startOthers(s, func(number uint64) {
		sum, counter := uint64(0), &shared
		if s.procs > 1 {
			counter = &unshared
		}
		for value := range values {
			counter.notice(number)
			turn(number)
			sum += value
		}
		sums <- sum
	})
	sent := uint64(0)
	host(s, drive, cycle{
		repeat: func(rounds uint64) {
			for left := rounds * (s.buffer + 2); left > 0; left-- {
				turn(0)
				sent++
				values <- sent
				shared.notice(0)
			}
		},
		units: switchCount(s, func() uint64 { return shared.switches }),
		shape: shape{parks: inChannel, parksARound: 2},
	})
	close(values)
	high, low := bits.Mul64(sent, sent+1)
	return expect(<-sums == high<<63|low>>1, "every value arrived once")
}
