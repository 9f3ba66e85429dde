//go:build internals

package main

import (
	"sync/atomic"
	_ "unsafe" // for go:linkname
)

func init() { scenarios["stop-the-world"] = stops }

// No exported function returns while the world is stopped, so these are the runtime's own. What they take and give
// differs between releases, but it is a few words in registers: a reason, for which zeros will do, and a token.
type worldToken struct{ a, b, c, d, e, f uintptr }

//go:linkname stopTheWorld runtime.stopTheWorld
func stopTheWorld(reason, length uintptr) worldToken

//go:linkname startTheWorld runtime.startTheWorld
func startTheWorld(worldToken)

// The busy goroutines call functions, as most code does, so they stop at a stack check.
func stops(s sizes, drive driver) error {
	const intervalNs = 200e3
	var running struct {
		_ padding
		atomic.Bool
		_ padding
	}
	startOthers(s, func(uint64) {
		for {
			if !running.Load() {
				running.Store(true)
			}
			functionWithPrologue()
		}
	})
	count := uint64(0)
	host(s, drive, cycle{
		repeat: func(rounds uint64) {
			for ; rounds > 0; rounds-- {
				for due := nanotime() + intervalNs; nanotime() < due || !running.Load(); {
					relax()
				}
				turn(0)
				asked := nanotime()
				token := stopTheWorld(0, 0)
				stopped := nanotime()
				running.Store(false)
				startTheWorld(token)
				latencies.add(stopped - asked)
				count++
			}
		},
		units: func() uint64 { return count },
		shape: shape{bystanders: s.goroutines - 1},
	})
	return nil
}
