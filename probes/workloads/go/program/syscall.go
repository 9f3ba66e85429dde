package main

import (
	"runtime"
	"syscall"
)

func init() { scenarios["syscall"] = quickSyscall }

// Without a yield now and then, sysmon would take the P. See kCallsASlice in probes/workloads/gmp/syscalls.cpp.
const callsASlice = 1024

func quickSyscall(s sizes, drive driver) error {
	answered, yieldAt := uint64(0), uint64(callsASlice)
	done := host(s, drive, cycle{
		repeat: func(rounds uint64) {
			if answered >= yieldAt {
				yieldAt = answered + callsASlice
				runtime.Gosched()
			}
			for ; rounds > 0; rounds-- {
				turn(0)
				if _, _, errno := syscall.Syscall(syscall.SYS_GETPPID, 0, 0, 0); errno == 0 {
					answered++
				}
			}
		},
		units: func() uint64 { return answered },
	})
	return expect(answered == done, "every call succeeded")
}
