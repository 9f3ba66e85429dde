package main

import (
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// The compiler inlines this one.
func often(from chan int) int {
	return <-from // site: often
}

//go:noinline
func seldom(from chan int) int {
	return <-from // site: seldom
}

// The channels hold one value, so that a send never blocks, and every receive does.
func play(from, to chan int) {
	for round := 0; round < batch; round++ {
		for turn := 0; turn < 3; turn++ {
			to <- work(often(from))
		}
		to <- work(seldom(from))
	}
}

func pair() int {
	ping, pong := make(chan int, 1), make(chan int, 1)
	done := make(chan bool, 1)
	go func() {
		play(pong, ping)
		done <- true
	}()
	ping <- 0
	play(ping, pong)
	<-done
	return 8 * batch
}

var startWaiters sync.Once
var progress atomic.Int64

// One goroutine polls, among 200 that only wait.
func poll() int {
	startWaiters.Do(func() {
		never := make(chan int)
		for waiter := 0; waiter < 200; waiter++ {
			go func() { <-never }()
		}
	})
	for progress.Store(0); progress.Add(1) <= batch; work(0) {
		runtime.Gosched() // site: poll
	}
	return batch
}

func spawn() int {
	done := make(chan int, 1)
	for round := 0; round < batch; round++ {
		go func() { done <- work(0) }() // site: spawn
		<-done
	}
	return 2 * batch
}

// Each switch comes with three system calls, which older runtimes record as they do switches.
func sockets() int {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_NONBLOCK, 0)
	check(err)
	near, far := os.NewFile(uintptr(ends[0]), "near"), os.NewFile(uintptr(ends[1]), "far")
	defer near.Close()
	go func() {
		defer far.Close()
		message := make([]byte, 1)
		for _, err := far.Read(message); err == nil; _, err = far.Read(message) {
			work(0)
			far.Write(message)
		}
	}()
	message := make([]byte, 1)
	for round := 0; round < batch; round++ {
		near.Write(message)
		near.Read(message) // site: sockets
	}
	return 2 * batch
}

// Until it calls exec, each child shares this process's memory, and so seems to have made all its switches.
func parent() int {
	check(exec.Command("true").Run())
	return pair()
}

func compute() int {
	for round := 0; round < batch; round++ {
		work(round)
	}
	return 0
}

var startUneven sync.Once
var unevenPing, unevenPong = make(chan int, 1), make(chan int, 1)

// A goroutine stops four times a round, and one of its four waits is long.
func uneven() int {
	startUneven.Do(func() {
		go func() {
			for turn := range unevenPing {
				unevenPong <- turn
				if turn%4 == 0 {
					spin(26 * time.Microsecond)
				}
			}
		}()
	})
	for turn := 0; turn < 8*batch; turn++ {
		unevenPing <- turn
		<-unevenPong
	}
	return 16 * batch
}
