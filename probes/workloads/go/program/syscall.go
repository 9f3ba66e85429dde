package main

import (
	"runtime"
	"sync/atomic"
	"syscall"
	"unsafe"
)

func init() {
	scenarios["syscall"] = quickSyscall
	scenarios["syscall-handoff"] = handoff
}

// hostCalls has one goroutine run loop, which makes so many calls that keep the P, and counts those that succeed.
func hostCalls(s sizes, drive driver, loop func(calls uint64, answered *uint64)) error {
	// Without a yield now and then, sysmon would take the P. See kCallsASlice in probes/workloads/gmp/syscalls.cpp.
	const callsASlice = 1024
	answered, yieldAt := uint64(0), uint64(callsASlice)
	done := host(s, drive, cycle{
		repeat: func(rounds uint64) {
			if answered >= yieldAt {
				yieldAt = answered + callsASlice
				runtime.Gosched()
			}
			loop(rounds, &answered)
		},
		units: func() uint64 { return answered },
	})
	return expect(answered == done, "every call succeeded")
}

func quickSyscall(s sizes, drive driver) error {
	return hostCalls(s, drive, func(calls uint64, answered *uint64) {
		for ; calls > 0; calls-- {
			turn(0)
			if _, _, errno := syscall.Syscall(syscall.SYS_GETPPID, 0, 0, 0); errno == 0 {
				*answered++
			}
		}
	})
}

// With one P, the second goroutine can run during the first one's read only after a hand-off.
func handoff(s sizes, drive driver) error {
	event, _, problem := syscall.RawSyscall(syscall.SYS_EVENTFD2, 0, 0, 0)
	if problem != 0 {
		return problem
	}
	transfer := func(call uintptr, value *uint64) {
		for problem := syscall.EINTR; problem == syscall.EINTR; {
			_, _, problem = syscall.Syscall(call, event, uintptr(unsafe.Pointer(value)), 8)
		}
	}
	requests := make(chan uint64)
	var reading atomic.Bool
	var handoffs atomic.Uint64
	startOthers(s, func(number uint64) {
		for value := uint64(0); ; {
			value = <-requests
			turn(number)
			if reading.Load() {
				handoffs.Add(1)
			}
			transfer(syscall.SYS_WRITE, &value)
		}
	})
	value, received := uint64(0), uint64(0)
	done := host(s, drive, cycle{
		repeat: func(rounds uint64) {
			for ; rounds > 0; rounds-- {
				turn(0)
				requests <- 1
				value = 0
				reading.Store(true)
				transfer(syscall.SYS_READ, &value)
				reading.Store(false)
				received += value
			}
		},
		units: handoffs.Load,
		shape: shape{parks: inChannel, uncounted: true},
	})
	return expect(received == done, "every read was answered once")
}
