package main

// The audit of probes/workloads/gmp/audit.cpp. Where goroutines park comes from the runtime's block profile, which is
// on only here.

import (
	"bytes"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	_ "unsafe" // for go:linkname
)

//go:linkname procPin runtime.procPin
func procPin() int

//go:linkname procUnpin runtime.procUnpin
func procUnpin()

// The places to park, as the start of the name of the innermost function in the block profile.
const (
	inReceive = "runtime.chanrecv"
	inSend    = "runtime.chansend"
	inSelect  = "runtime.selectgo"
	inMutex   = "sync.(*Mutex).Lock"
)

var inChannel = []string{inReceive, inSend}

type shape struct {
	parks           []string
	parksARound     uint64 // with one P
	uncounted       bool   // parksARound depends on the clock, or the block profile cannot see the parks
	waitingIn       string // then, if set, what a traceback says of the other goroutines between rounds
	setGoingByFirst bool
	bystanders      uint64
	firstStaysBusy  bool
	collects        bool
}

type seen struct{ turns, moves, p uint32 }

type turnLog struct {
	shape
	stride uint64
	seen   []seen
}

func startTurnLog(s sizes, expected shape) *turnLog {
	log := &turnLog{shape: expected, stride: 1}
	if s.goroutines <= 4096 {
		log.stride = 6
	}
	log.seen = make([]seen, (s.goroutines-expected.bystanders)*log.stride)
	setTurnLog(log)
	return log
}

func (w *turnLog) noteTurn(number uint64) {
	here := uint32(procPin()) + 1
	procUnpin()
	own := &w.seen[number*w.stride]
	before := own.p
	if w.setGoingByFirst {
		before = atomic.LoadUint32(&w.seen[0].p)
	}
	own.turns++
	if before != 0 && before != here && (number != 0 || !w.firstStaysBusy) {
		own.moves++
	}
	own.p = here
}

func (w *turnLog) moves() (moves uint64) {
	for index := range w.seen {
		moves += uint64(atomic.LoadUint32(&w.seen[index].moves))
	}
	return moves
}

func (w *turnLog) fewestTurns() uint64 {
	fewest := ^uint32(0)
	for index := uint64(0); index < uint64(len(w.seen)); index += w.stride {
		if turns := atomic.LoadUint32(&w.seen[index].turns); turns < fewest {
			fewest = turns
		}
	}
	return uint64(fewest)
}

// countParks returns the parks so far in these places and elsewhere, and one of the other places.
func countParks(places []string) (proper, stray uint64, strayPlace string) {
	records := make([]runtime.BlockProfileRecord, 64)
	count, _ := runtime.BlockProfile(records)
	for _, record := range records[:count] {
		frame, _ := runtime.CallersFrames(record.Stack()).Next()
		known := false
		for _, place := range places {
			known = known || strings.HasPrefix(strings.TrimPrefix(frame.Function, "internal/"), place)
		}
		if known {
			proper += uint64(record.Count)
		} else {
			stray, strayPlace = stray+uint64(record.Count), frame.Function
		}
	}
	return proper, stray, strayPlace
}

func goroutinesWaitingIn(place string, s sizes) uint64 {
	traceback := make([]byte, 4096*(s.goroutines+16))
	return uint64(bytes.Count(traceback[:runtime.Stack(traceback, true)], []byte("["+place)))
}

func audit(s sizes, c cycle) error {
	const usualRounds, usualNs, patienceNs, timeSliceNs = 64, 2e6, 20e9, 10e6
	text := func(number uint64) string { return strconv.FormatUint(number, 10) }
	log := startTurnLog(s, c.shape)
	runtime.SetBlockProfileRate(1)
	c.repeat(1) // the profile misses a park that began before it
	before, _, _ := countParks(c.shape.parks)
	exact := s.procs == 1 && !c.shape.uncounted
	rounds, start, ns := uint64(0), nanotime(), int64(0)
	for rounds == 0 || (rounds < usualRounds && ns < usualNs) || (!exact && log.fewestTurns() == 0 && ns < patienceNs) {
		c.repeat(1)
		rounds, ns = rounds+1, nanotime()-start
	}
	runtime.SetBlockProfileRate(0)
	setTurnLog(nil)

	parks, stray, strayPlace := countParks(c.shape.parks)
	parks -= before
	slack, due := 3*(2+uint64(ns/timeSliceNs)), rounds*c.shape.parksARound
	var collections runtime.MemStats
	runtime.ReadMemStats(&collections)
	for _, err := range []error{
		expect(stray <= slack, "goroutines parked only where they should: "+text(stray)+" parks were in "+strayPlace),
		expect(log.fewestTurns() > 0 && (!exact || log.fewestTurns() > rounds/4), "every goroutine took its turn"),
		expect(!exact || (parks <= due+due/50+slack && due <= parks+due/50+slack),
			text(rounds)+" rounds had "+text(due)+" parks: they had "+text(parks)),
		expect(c.shape.waitingIn == "" || s.procs > 1 || goroutinesWaitingIn(c.shape.waitingIn, s)+2 >= s.goroutines,
			"goroutines were in "+c.shape.waitingIn),
		expect(c.shape.collects || collections.NumGC == 0, "the collector never ran"),
	} {
		if err != nil {
			return err
		}
	}
	return nil
}
