package main

import "runtime"

func init() { scenarios["yield"] = yield }

func yield(s sizes, drive driver) error {
	shared := uint64(0)
	loop := func(number, times uint64) {
		unshared, yields := uint64(0), &shared
		if s.procs > 1 {
			yields = &unshared
		}
		for ; times > 0; times-- {
			turn(number)
			runtime.Gosched()
			*yields++
		}
	}
	startOthers(s, func(number uint64) { loop(number, ^uint64(0)) })
	units := switchCount(s, func() uint64 { return shared })
	done := host(s, drive, cycle{repeat: func(rounds uint64) { loop(0, rounds) }, units: units})
	return expect(units()+8 >= done, "every yield went through the scheduler")
}
