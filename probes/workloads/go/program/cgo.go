//go:build cgo

package main

import "gmpbench/c"

func init() { scenarios["cgo"] = cgoCalls }

func cgoCalls(s sizes, drive driver) error {
	return hostCalls(s, drive, func(calls uint64, answered *uint64) {
		for ; calls > 0; calls-- {
			turn(0)
			c.Nothing()
			*answered++
		}
	})
}
