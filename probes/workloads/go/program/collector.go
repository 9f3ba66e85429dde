//go:build internals

package main

import (
	"runtime"
	_ "unsafe" // for go:linkname
)

func init() {
	scenarios["chan-pingpong-gc"] = func(s sizes, drive driver) error {
		keepMarking()
		return channelRing(s, drive, ringPlan{laps: 1, awaitMarking: awaitMarking})
	}
}

// Its first byte is set just while the collector marks.
//
//go:linkname writeBarrier runtime.writeBarrier
var writeBarrier uint32

var liveHeap []*byte

// keepMarking starts one collection after another. Marking a million pointers is nearly all of each.
func keepMarking() {
	liveHeap = make([]*byte, 1<<20)
	for index := range liveHeap {
		liveHeap[index] = new(byte)
	}
	go func() {
		for {
			runtime.GC()
		}
	}()
}

func awaitMarking() {
	for writeBarrier == 0 {
		runtime.Gosched()
	}
}
