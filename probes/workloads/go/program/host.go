package main

// What the scenarios share. Each has the shape of its twin in probes/workloads/gmp, which has the reasons, and adds
// itself to the table. The goroutine that calls run is number 0. The others are never stopped, since the program ends
// after one scenario.

import (
	"errors"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"
	_ "unsafe" // for go:linkname
)

type sizes struct{ goroutines, procs, buffer, workingSet uint64 }

// A driver times run. units counts the scenario's units of work so far.
type driver = func(run func(rounds uint64), units func() uint64)

var scenarios = map[string]func(s sizes, drive driver) error{}

// findScenario also takes the duration from a name such as sleep/100us.
func findScenario(name string) (func(s sizes, drive driver) error, bool) {
	name, suffix, hasSuffix := strings.Cut(name, "/")
	var err error
	if hasSuffix {
		sleepDuration, err = time.ParseDuration(suffix)
	}
	scenario, found := scenarios[name]
	return scenario, found && err == nil
}

// No scenario makes garbage, and only one asks for collections. Even one collection would leave the scavenger's timer pending, which adds a clock read to
// every switch.
func init() { debug.SetGCPercent(-1) }

//go:linkname nanotime runtime.nanotime
func nanotime() int64

// touch writes to each cache line. size is not 0.
//
//go:noescape
func touch(memory *byte, size uint64)

// A cache line of its own keeps a word that one P writes from slowing those that read its neighbours.
type padding [64]byte

var turns struct {
	_          padding
	attentive  bool
	workingSet uint64
	memory     []byte
	log        atomic.Pointer[turnLog]
	_          padding
}

// Each goroutine calls turn once in its cycle. It is one test, unless there is a working set or a turn log.
func turn(number uint64) {
	if turns.attentive {
		attend(number)
	}
}

//go:noinline
func attend(number uint64) {
	if size := turns.workingSet; size != 0 {
		if stamped {
			stampTouch()
		}
		touch(&turns.memory[number*size], size)
		if stamped {
			stampOutside()
		}
	}
	if log := turns.log.Load(); log != nil {
		log.noteTurn(number)
	}
}

func setTurnLog(log *turnLog) {
	turns.log.Store(log)
	turns.attentive = log != nil || turns.workingSet != 0
}

// startOthers starts goroutines 1 and up, and waits until all are under way. They wait at a gate until the last exists.
func startOthers(s sizes, body func(number uint64)) {
	var arrivals atomic.Uint64
	gate := make(chan struct{})
	for number := uint64(1); number < s.goroutines; number++ {
		go func(number uint64) {
			arrivals.Add(1)
			<-gate
			arrivals.Add(1)
			body(number)
		}(number)
	}
	for arrivals.Load() < s.goroutines-1 {
		runtime.Gosched()
	}
	close(gate)
	for arrivals.Load() < 2*(s.goroutines-1) {
		runtime.Gosched()
	}
}

// A cycle is a scenario that has been set up.
type cycle struct {
	repeat func(rounds uint64)
	units  func() uint64
	finish func() // if set, waits for what the rounds so far have left under way
	shape  shape
}

// host runs one round, so that the driver's first is like its others, then the driver, then the audit. It returns the
// rounds done.
func host(s sizes, drive driver, c cycle) (done uint64) {
	if s.workingSet != 0 {
		turns.memory = make([]byte, s.goroutines*s.workingSet)
		touch(&turns.memory[0], uint64(len(turns.memory)))
		turns.workingSet = s.workingSet
		setTurnLog(nil)
	}
	repeat := c.repeat
	c.repeat = func(rounds uint64) {
		done += rounds
		repeat(rounds)
	}
	if c.finish == nil {
		c.finish = func() {}
	}
	c.repeat(1)
	c.units() // its first call may allocate
	observe = func(ns int64) observation { return observeCycle(s, c, ns) }
	drive(c.repeat, c.units)
	if err := audit(s, c); err != nil {
		fail(err)
	}
	c.finish()
	return done
}

func expect(outcome bool, what string) error {
	if outcome {
		return nil
	}
	return errors.New("the scenario went wrong: it is not true that " + what)
}
