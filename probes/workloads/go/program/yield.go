package main

import "runtime"

func init() { scenarios["yield"] = yield }

// hostRotation has every goroutine run loop, which leaves its P so many times and counts each.
func hostRotation(s sizes, drive driver, loop func(number, times uint64, switches *uint64)) error {
	shared := uint64(0)
	counter := func() *uint64 {
		if s.procs > 1 {
			return &new(struct {
				count uint64
				_     padding
			}).count
		}
		return &shared
	}
	startOthers(s, func(number uint64) { loop(number, ^uint64(0), counter()) })
	units, own := switchCount(s, func() uint64 { return shared }), counter()
	done := host(s, drive, cycle{repeat: func(rounds uint64) { loop(0, rounds, own) }, units: units})
	return expect(units()+8 >= done, "every turn went through the scheduler")
}

func yield(s sizes, drive driver) error {
	return hostRotation(s, drive, func(number, times uint64, switches *uint64) {
		for ; times > 0; times-- {
			turn(number)
			runtime.Gosched()
			*switches++
		}
	})
}
