// Subjects that exit with status 3 if anything disturbs them.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

var received = make(chan os.Signal, 16)
var listen sync.Once

// Every signal that it sends itself must arrive once, and no other may.
func signals() int {
	listen.Do(func() {
		signal.Notify(received, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGPROF, syscall.SIGTRAP,
			syscall.SIGCONT, syscall.SIGALRM, syscall.SIGVTALRM, syscall.SIGIO, syscall.SIGCHLD)
	})
	for round := 0; round < batch; round++ {
		sent := []syscall.Signal{syscall.SIGUSR1, syscall.SIGUSR2}[round%2]
		check(syscall.Tgkill(os.Getpid(), syscall.Gettid(), sent))
		select {
		case got := <-received:
			if got != sent {
				check(fmt.Errorf("sent %v and got %v", sent, got))
			}
		case <-time.After(time.Minute):
			check(errors.New("a signal was lost"))
		}
	}
	return 0
}

// rt_sigtimedwait fails with EINTR after any stop, with no handler run. The runtime's own signal is blocked
// meanwhile, so nothing else can cause that.
func waits() int {
	const block, unblock, setSize = 0, 1, 8
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	preemption, never := uint64(1)<<(syscall.SIGURG-1), uint64(1)<<(syscall.SIGUSR1-1)
	syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, block, uintptr(unsafe.Pointer(&preemption)), 0, setSize, 0, 0)
	defer syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, unblock, uintptr(unsafe.Pointer(&preemption)), 0, setSize, 0, 0)
	for round := 0; round < batch; round++ {
		timeout := syscall.Timespec{Nsec: 1000}
		_, _, failure := syscall.Syscall6(syscall.SYS_RT_SIGTIMEDWAIT, uintptr(unsafe.Pointer(&never)), 0,
			uintptr(unsafe.Pointer(&timeout)), setSize, 0, 0)
		if failure != syscall.EAGAIN {
			check(failure)
		}
	}
	return 0
}

const longCallBytes = 4 << 20

// A write to a pipe comes back short if its thread is stopped or gets a signal. Go's own preemption must be off.
func longCalls() int {
	var ends [2]int
	check(syscall.Pipe(ends[:]))
	go func() {
		defer syscall.Close(ends[0])
		for some := make([]byte, 1<<16); ; work(0) {
			if got, _ := syscall.Read(ends[0], some); got <= 0 {
				return
			}
		}
	}()
	defer syscall.Close(ends[1])
	if wrote, err := syscall.Write(ends[1], make([]byte, longCallBytes)); wrote != longCallBytes {
		check(fmt.Errorf("a write came back with %d bytes: %v", wrote, err))
	}
	return 0
}

func startIdleThreads(count int) {
	var started sync.WaitGroup
	started.Add(count)
	for thread := 0; thread < count; thread++ {
		go func() {
			runtime.LockOSThread()
			started.Done()
			select {}
		}()
	}
	started.Wait()
}

// A goroutine that ends while it is locked to its thread ends the thread too.
func threads() int {
	for round := 0; round < batch/100; round++ {
		done := make(chan int)
		go func() {
			runtime.LockOSThread()
			done <- compute()
		}()
		<-done
	}
	return 0
}

// Replaces the process with itself, `left` times, from whichever thread it is on while others are busy.
func execAgain(left int) {
	if left == 0 {
		fmt.Println("all replaced")
		os.Exit(0)
	}
	go func() {
		for start := cpuTime(); cpuTime()-start < 15*time.Millisecond; {
			pair()
		}
		check(syscall.Exec("/proc/self/exe", []string{os.Args[0], "exec", strconv.Itoa(left - 1)}, os.Environ()))
	}()
	for {
		pair()
	}
}

func profileSelf(path string) (stop func()) {
	file, err := os.Create(path)
	check(err)
	check(pprof.StartCPUProfile(file))
	return pprof.StopCPUProfile
}
