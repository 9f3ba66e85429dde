// Programs that each lose CPU time in one known way.
package main

import (
	"context"
	"io"
	"net"
	"runtime"
	"sync"
	"time"
)

func init() {
	for name, subject := range map[string]func() int{
		"growth": growth, "unblocked": unblocked, "timeouts": timeouts, "garbage": garbage, "profiled": profiled,
		"generic": generic, "deep": deep, "helper": helper, "wrapped": wrapped, "prologue": prologue, "rare": rare,
	} {
		subjects[name] = subject
	}
}

func together(count int, job func()) int {
	var all sync.WaitGroup
	all.Add(count)
	for ; count > 0; count-- {
		go func() {
			job()
			all.Done()
		}()
	}
	all.Wait()
	return 0
}

//go:noinline
func recurse(levels int, bottom func()) int {
	var ballast [64]int
	if ballast[levels%64] = levels; levels == 0 {
		bottom()
		return 0
	}
	return recurse(levels-1, bottom) + ballast[levels/2%64]
}

var parkCrowd sync.Once

// Go sizes new stacks by the average of the old ones, which a crowd of small goroutines keeps down.
func growth() int {
	parkCrowd.Do(func() {
		for count := 0; count < batch; count++ {
			go func() { select {} }()
		}
	})
	for round := 0; round < 10; round++ {
		var parts sync.WaitGroup
		parts.Add(12)
		for part := 0; part < 12; part++ {
			go func() { // site: growth
				recurse(60, func() {})
				parts.Done()
			}()
		}
		parts.Wait()
	}
	return 0
}

func unblocked() int {
	slot := make(chan int, 1)
	for round := 0; round < 100*batch; round++ {
		slot <- round // site: unblocked
		<-slot
	}
	return 0
}

func timeouts() int {
	for round := 0; round < 10*batch; round++ {
		_, cancel := context.WithTimeout(context.Background(), time.Minute) // site: timeouts
		cancel()
	}
	return 0
}

type node struct{ next, other *node }

var kept []*node

func garbage() int {
	if kept == nil {
		kept = make([]*node, 200*batch)
	}
	for index := range kept {
		kept[index] = &node{next: &node{}} // site: garbage
	}
	return 0
}

func profiled() int {
	runtime.SetBlockProfileRate(1)
	return recurse(20, func() { pair() })
}

func relay[Value any](from, to chan Value) {
	for round := 0; round < batch; round++ {
		to <- <-from // site: generic
	}
}

func volley[Value any](ball Value) {
	ping, pong := make(chan Value, 1), make(chan Value, 1)
	ping <- ball
	go relay(pong, ping)
	relay(ping, pong)
}

func generic() int {
	volley(0)
	volley(struct{ name, address, town string }{})
	return 0
}

// The program's own line is 300 frames above the wait, all of them the library's.
func deep() int {
	near, far := net.Pipe()
	defer near.Close()
	go io.Copy(far, far)
	reader := io.Reader(near)
	for level := 0; level < 300; level++ {
		reader = io.LimitReader(reader, 1<<40)
	}
	for round, one := 0, []byte{0}; round < batch; round++ {
		near.Write(one)
		reader.Read(one) // site: deep
	}
	return 0
}

var lines = make(chan string)
var startLogger sync.Once

//go:noinline
func logLine(line string) {
	lines <- line // site: helper
}

//go:noinline
func chatty() {
	for round := 0; round < 3*batch; round++ {
		logLine("chatty")
	}
}

//go:noinline
func terse() {
	for round := 0; round < batch; round++ {
		logLine("terse")
	}
}

func helper() int {
	startLogger.Do(func() {
		go func() {
			for range lines { // site: logger
			}
		}()
	})
	chatty()
	terse()
	return 0
}

func wrapped() int {
	from, to := io.Pipe()
	defer to.Close()
	go io.Copy(io.Discard, from)
	for round, one := 0, []byte{0}; round < batch; round++ {
		to.Write(one) // site: wrapped
	}
	return 0
}

//go:noinline
func callsOnly(value int) int { return work(value) + 1 }

// With two of these on one P, each is preempted, often at the very start of a function.
func prologue() int {
	return together(2, func() {
		for round := 0; round < 20000*batch; round++ {
			callsOnly(round)
		}
	})
}

// Links in what no other subject uses, so that every function in gmpbench's table can be looked for.
func rare() int {
	var guard sync.RWMutex
	changed := sync.NewCond(&guard)
	guard.Lock()
	timer := time.AfterFunc(time.Millisecond, func() {
		guard.RLock()
		guard.RUnlock()
		changed.Signal()
		changed.Broadcast()
	})
	changed.Wait()
	guard.Unlock()
	timer.Stop()
	runtime.SetMutexProfileFraction(0)
	runtime.GC()
	return 0
}
