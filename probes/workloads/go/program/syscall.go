package main

import "syscall"

func init() { scenarios["syscall"] = quickSyscall }

func quickSyscall(s sizes, drive driver) error {
	answered := uint64(0)
	done := host(s, drive, cycle{
		repeat: func(rounds uint64) {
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
