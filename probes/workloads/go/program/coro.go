//go:build go1.23

package main

import "iter"

func init() { scenarios["coro"] = coro }

// A round is one value of an iterator: a switch to its goroutine, and one back.
func coro(s sizes, drive driver) error {
	next, _ := iter.Pull(func(yield func(uint64) bool) {
		for value := uint64(1); yield(value); value++ {
			turn(1)
		}
	})
	last := uint64(0)
	done := host(s, drive, cycle{
		repeat: func(rounds uint64) {
			for ; rounds > 0; rounds-- {
				last, _ = next()
				turn(0)
			}
		},
		units: func() uint64 { return 2 * last },
	})
	return expect(last == done, "every value arrived")
}
