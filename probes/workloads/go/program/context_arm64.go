package main

import "syscall"

// The kernel's ucontext, as far as it is read.
type signalContext struct {
	_           [2]uintptr
	signalStack **goroutine
	_           [20]uintptr
	registers   [31]uintptr
	sp, pc      uintptr
}

//go:nosplit
func isSystemCall(address uintptr) bool { return *(*uint32)(pointerTo(address)) == 0xd4000001 }

//go:nosplit
func (c *signalContext) interruption(g *goroutine) (interruption, *goroutine) {
	// The vDSO may use g's register, so the runtime leaves g at the foot of the signal stack meanwhile.
	if inVDSO := c.pc>>32 != 0; inVDSO {
		g = *c.signalStack
	}
	// Go keeps a frame's link just below its stack pointer.
	i := interruption{pc: c.pc, frame: c.registers[29], returnAddress: c.registers[30], lowestFrame: c.sp - 8}
	i.asleep = isSystemCall(c.pc) || (int64(c.registers[0]) == -int64(syscall.EINTR) && isSystemCall(c.pc-4))
	return i, g
}
