package main

// Each goroutine asks for its own preemption, as sysmon would after 10 ms. The runtime does all the rest.

import (
	"runtime"
	"syscall"
	"unsafe"
)

func init() {
	scenarios["preempt-call"] = preemptCall
	scenarios["preempt-signal"] = preemptSignal
}

// The first bytes of the runtime's g, which hold its flags.
type gHead [256]byte

func currentG() *gHead

// spoilStackGuard makes the goroutine's next stack check fail in the way that means "preempt".
func spoilStackGuard()

// signalSelf sends SIGURG to the calling thread, whose number this is.
func signalSelf(process, thread uintptr)

// frontHandler returns the address of a handler that stands in front of the runtime's. Go never preempts assembly,
// so it first carries out the return from signalSelf, and the signal seems to have hit the caller.
func frontHandler() uintptr

var runtimeHandler uintptr

var never bool

// The call that is never made keeps the compiler from leaving the stack check out.
//
//go:noinline
func functionWithPrologue() {
	if never {
		pause()
	}
}

func preemptCall(s sizes, drive driver) error {
	return hostRotation(s, drive, func(number, times uint64, switches *uint64) {
		for ; times > 0; times-- {
			turn(number)
			spoilStackGuard()
			functionWithPrologue()
			*switches++
		}
	})
}

// findPreemptFlag returns the place of g.preempt, which differs between releases. It keeps its P until sysmon asks
// for it, and sees which byte that sets.
func findPreemptFlag() int {
	const patienceNs = 20e9
	g := currentG()
	for end := nanotime() + patienceNs; nanotime() < end; runtime.Gosched() {
		const someTimeSlicesNs = 50e6
		procPin()
		before, found := *g, -1
		for soon := nanotime() + someTimeSlicesNs; found < 0 && nanotime() < soon; {
			for place := range before {
				if before[place] == 0 && g[place] == 1 {
					found = place
				}
			}
		}
		procUnpin()
		if found >= 0 {
			return found
		}
	}
	fail("sysmon never asked for a preemption")
	return 0
}

// setSignalHandler changes nothing else of the signal's action, and notes the handler that it had.
func setSignalHandler(signal syscall.Signal, handler uintptr, before *uintptr) {
	var action [4]uintptr
	syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), 0, uintptr(unsafe.Pointer(&action)), 8, 0, 0)
	*before, action[0] = action[0], handler
	syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(&action)), 0, 8, 0, 0)
}

func preemptSignal(s sizes, drive driver) error {
	flag := findPreemptFlag()
	setSignalHandler(syscall.SIGURG, frontHandler(), &runtimeHandler)
	process := uintptr(syscall.Getpid())
	// With one P the thread changes only if the driver blocks between two batches.
	var thread uintptr
	return hostRotation(s, drive, func(number, times uint64, switches *uint64) {
		thread = uintptr(syscall.Gettid())
		asked := &currentG()[flag]
		for ; times > 0; times-- {
			turn(number)
			*asked = 1
			signalSelf(process, thread)
			// The runtime clears the flag when it next runs the goroutine.
			*switches += uint64(1 - *asked)
		}
	})
}
