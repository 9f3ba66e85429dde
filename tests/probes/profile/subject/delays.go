// Programs that each keep ready work waiting in one known way, or that wake for nothing. They run for a wall time.
package main

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"sort"
	"sync/atomic"
	"time"
)

var troubles = map[string]func(until time.Time){
	"crowd":      func(until time.Time) { watched(until, func() { wakeCrowd(until, 1) }) },
	"trickle":    func(until time.Time) { watched(until, func() { wakeCrowd(until, 200) }) },
	"bursts":     func(until time.Time) { watched(until, func() { bursts(until) }) },
	"hogs":       func(until time.Time) { watched(until, func() { hogs(until) }) },
	"stops":      func(until time.Time) { watched(until, func() { stops(until) }) },
	"stall":      func(until time.Time) { watched(until, func() { stall(until) }) },
	"stuck":      func(until time.Time) { watched(until, func() { stuck(until) }) },
	"batch-job":  func(until time.Time) { together(4*runtime.GOMAXPROCS(0), func() { hog(until) }) },
	"unpolled":   unpolled,
	"client":     client,
	"polling":    polling,
	"leaked":     leaked,
	"do-nothing": func(until time.Time) { time.Sleep(time.Until(until)) },
}

//go:noinline
func spin(length time.Duration) {
	for end := time.Now().Add(length); time.Now().Before(end); {
		for step, value := 0, 0; step < 200; step++ {
			value += step * value
		}
	}
}

// Runs the job beside a goroutine that wants to run every millisecond, and prints how late that was.
func watched(until time.Time, job func()) {
	go job()
	var late []float64
	for due := time.Now(); due.Before(until); due = due.Add(time.Millisecond) {
		time.Sleep(time.Until(due)) // site: victim
		late = append(late, time.Since(due).Seconds())
	}
	sort.Float64s(late)
	fmt.Printf("late %f\nwaited %f\n", late[len(late)*99/100], time.Duration(waited.Load()).Seconds())
}

var waited atomic.Int64

func member(calls chan time.Time) {
	for called := range calls { // site: member
		waited.Add(int64(time.Since(called)))
		spin(20 * time.Microsecond)
	}
}

// Five times a second it wakes 4,000 goroutines, in so many parts.
func wakeCrowd(until time.Time, parts int) {
	crowd := make([]chan time.Time, 4000)
	for index := range crowd {
		crowd[index] = make(chan time.Time, 1)
		go member(crowd[index])
	}
	size := len(crowd) / parts
	for due, next := time.Now(), 0; due.Before(until); next = (next + size) % len(crowd) {
		due = due.Add(200 * time.Millisecond / time.Duration(parts))
		time.Sleep(time.Until(due))
		for _, calls := range crowd[next : next+size] {
			calls <- time.Now() // site: crowd
		}
	}
}

// In CPU time, so that a quota does not shorten it.
func bursts(until time.Time) {
	for due := time.Now(); due.Before(until); time.Sleep(time.Until(due)) {
		due = due.Add(400 * time.Millisecond)
		enough := cpuTime() + 130*time.Millisecond
		together(8, func() {
			for cpuTime() < enough {
				spin(200 * time.Microsecond)
			}
		})
	}
}

func hog(until time.Time) {
	spin(time.Until(until)) // site: hog
}

func hogs(until time.Time) {
	for count := runtime.GOMAXPROCS(0); count > 0; count-- {
		go hog(until)
	}
}

func stops(until time.Time) {
	for count := 0; count < 2000; count++ {
		go func() { select {} }()
	}
	for dump := make([]byte, 1<<20); time.Now().Before(until); time.Sleep(10 * time.Millisecond) {
		runtime.Stack(dump, true) // site: stops
	}
}

// Nothing but a signal can preempt work, so these two need GODEBUG=asyncpreemptoff=1, and one P.
func sizeWork(length time.Duration) {
	steps = 5_000_000
	start := cpuTime()
	work(0)
	steps = int(float64(steps) * float64(length) / float64(cpuTime()-start))
}

// Once, in the middle.
func stall(until time.Time) {
	sizeWork(50 * time.Millisecond)
	time.Sleep(time.Until(until) / 2)
	work(0)
}

func stuck(until time.Time) {
	for sizeWork(100 * time.Millisecond); time.Now().Before(until); time.Sleep(20 * time.Millisecond) {
		work(0)
	}
}

func juggle(from, to chan bool) {
	for ball := range from {
		spin(50 * time.Microsecond) // site: juggle
		to <- ball
	}
}

// An echo server on one P that is never idle. SUBJECT_SOCKET names its socket.
func unpolled(until time.Time) {
	listener, err := net.Listen("unix", os.Getenv("SUBJECT_SOCKET"))
	check(err)
	defer listener.Close()
	go func() {
		peer, err := listener.Accept()
		for one := []byte{0}; err == nil; _, err = peer.Write(one) {
			peer.Read(one) // site: echo
		}
	}()
	left, right := make(chan bool), make(chan bool)
	go juggle(left, right)
	go juggle(right, left)
	left <- true
	time.Sleep(time.Until(until))
}

func client(until time.Time) {
	server, err := net.Dial("unix", os.Getenv("SUBJECT_SOCKET"))
	for ; err != nil && time.Now().Before(until); time.Sleep(time.Millisecond) {
		server, err = net.Dial("unix", os.Getenv("SUBJECT_SOCKET"))
	}
	for one := []byte{0}; err == nil && time.Now().Before(until); time.Sleep(time.Millisecond) {
		server.Write(one)
		_, err = server.Read(one)
	}
}

// Thirty goroutines wake ten times a second, and one a hundred times.
func polling(until time.Time) {
	go func() {
		for range time.Tick(10 * time.Millisecond) { // site: ticking
		}
	}()
	for count := 0; count < 30; count++ {
		go func() {
			for {
				time.Sleep(100 * time.Millisecond) // site: polling
			}
		}()
		time.Sleep(3 * time.Millisecond)
	}
	time.Sleep(time.Until(until))
}

var tickers []*time.Ticker

// Since Go 1.23, a ticker that nobody waits for does not run.
func leaked(until time.Time) {
	for len(tickers) < 2000 {
		tickers = append(tickers, time.NewTicker(20*time.Millisecond))
		spin(10 * time.Microsecond)
	}
	for time.Now().Before(until) {
		time.Sleep(40 * time.Millisecond) // site: bystander
	}
}
