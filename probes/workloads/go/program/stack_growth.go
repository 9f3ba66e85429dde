package main

import "unsafe"

func init() { scenarios["stack-growth"] = stackGrowth }

// A stackMark lives on a stack, and so sees its own address change each time that the stack is copied.
type stackMark struct {
	address uintptr
	moves   uint64
}

// descend returns depth, having counted it through one frame for each level.
//
//go:noinline
func descend(depth uint64, mark *stackMark) uint64 {
	if address := uintptr(unsafe.Pointer(mark)); address != mark.address {
		mark.address = address
		mark.moves++
	}
	if depth == 0 {
		return 0
	}
	var frame [64]uint64
	frame[depth%64] = 1
	return descend(depth-1, mark) + frame[depth%64]
}

// A round's switches are the goroutine's start and exit, and each growth of its stack.
func stackGrowth(s sizes, drive driver) error {
	const depth = 80
	depths := make(chan uint64)
	switches, levels := uint64(0), uint64(0)
	grow := func() {
		turn(1)
		var mark stackMark
		mark.address = uintptr(unsafe.Pointer(&mark))
		reached := descend(depth, &mark)
		switches += mark.moves + 2
		depths <- reached
	}
	done := host(s, drive, cycle{
		repeat: func(rounds uint64) {
			for ; rounds > 0; rounds-- {
				turn(0)
				go grow()
				levels += <-depths
			}
		},
		units: func() uint64 { return switches },
		shape: shape{parks: inChannel, parksARound: 1},
	})
	return expect(levels == done*depth, "every frame survived")
}
