package main

// The kernel's ucontext, as far as it is read.
type signalContext struct {
	_      [15]uintptr
	bp     uintptr
	_      [2]uintptr
	ax     int64
	_      uintptr
	sp, pc uintptr
}

//go:nosplit
func isSystemCall(address uintptr) bool {
	return *(*[2]byte)(pointerTo(address)) == [2]byte{0x0f, 0x05}
}

//go:nosplit
func (c *signalContext) interruption() interruption {
	i := interruption{pc: c.pc, frame: c.bp, returnAddress: wordAt(c.sp), sp: c.sp}
	if i.returnAddress == c.bp {
		i.returnAddress = wordAt(c.sp + 8)
	}
	i.asleep = isSystemCall(c.pc) || (endsASleep(c.ax) && isSystemCall(c.pc-2))
	return i
}
