package main

// The kernel's ucontext, as far as it is read.
type signalContext struct {
	_         [23]uintptr
	registers [31]uintptr
	sp, pc    uintptr
}

//go:nosplit
func isSystemCall(address uintptr) bool { return *(*uint32)(pointerTo(address)) == 0xd4000001 }

//go:nosplit
func (c *signalContext) interruption() interruption {
	i := interruption{pc: c.pc, sp: c.sp, frame: c.registers[29], returnAddress: c.registers[30]}
	i.asleep = isSystemCall(c.pc) || (endsASleep(int64(c.registers[0])) && isSystemCall(c.pc-4))
	return i
}
