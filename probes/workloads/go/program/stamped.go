//go:build stamped

package main

// The twin of probes/workers/stamped.cpp. It links only with the runtime that probes/subjects/go_stamps.cpp edits.

import (
	"math"
	"runtime"
	_ "unsafe" // for go:linkname
)

const stamped = true

// As in probes/instruments/stamps/stamp_layout.hpp.
const (
	spanNone = iota
	spanGToG0
	spanSchedule
	spanG0ToG
	spanOutside
	spanTouch
	spanIdle
	spanEmpty
	spanCount
)

const addedUsual, addedLengthened = 0b10001, 0b11111

const zeroChecks = 32

type spanTotal struct{ ticks, kept, seen uint64 }

type spanTotals [spanCount]spanTotal

// The runtime's assembly writes these, each thread to the one that has its number.
var stamps [1024]struct {
	last, current uint64
	spans         [spanCount]struct {
		spanTotal
		limit, added uint64
	}
	_ [176]byte // to a power of two
}

//go:linkname stampNone runtime.stampNone
func stampNone()

//go:linkname stampOutside runtime.stampOutside
func stampOutside()

//go:linkname stampTouch runtime.stampTouch
func stampTouch()

//go:linkname stampZeroCheck runtime.stampZeroCheck
func stampZeroCheck()

// The runtime numbers its threads from 0, and none of this program's ends.
func threadCount() int {
	count, _ := runtime.ThreadCreateProfile(nil)
	if count > len(stamps) {
		fail("the stamped Go worker has more threads than it can stamp")
	}
	return count
}

// A span of straight-line code that lasts longer than interruptedTicks was interrupted, and is not kept.
func setLimits(interruptedTicks uint64) {
	for thread := range stamps {
		for span := range stamps[thread].spans {
			limit := uint64(math.MaxInt64)
			if span == spanGToG0 || span == spanG0ToG || span == spanEmpty {
				limit = interruptedTicks
			}
			stamps[thread].spans[span].limit = limit
		}
	}
}

func setAdded(lengthened uint64) {
	for thread := range stamps[:threadCount()] {
		for span := uint64(spanGToG0); span <= spanOutside; span++ {
			stamps[thread].spans[span].added = addedUsual
			if span == lengthened {
				stamps[thread].spans[span].added = addedLengthened
			}
		}
	}
}

func (sums *spanTotals) read() {
	*sums = spanTotals{}
	for thread := range stamps[:threadCount()] {
		for span := range sums {
			one := &stamps[thread].spans[span]
			sums[span].ticks += one.ticks
			sums[span].kept += one.kept
			sums[span].seen += one.seen
		}
	}
}

// Threads that only start the program or collect its garbage switch too, so this counts from a given moment.
func switchesByThread() (counts [len(stamps)]uint64) {
	for thread := range stamps {
		counts[thread] = stamps[thread].spans[spanEmpty].seen
	}
	return counts
}

type stampedBatch struct {
	lengthened    uint64
	before, after spanTotals
}

func recordSpans(batches []stampedBatch) {
	recordLengthened := table("lengthened", "value")
	for index := range batches {
		recordLengthened(batches[index].lengthened)
	}
	record := table("span", "batch span ticks kept seen")
	for index := range batches {
		for span, after := range batches[index].after {
			if before := batches[index].before[span]; after.seen != before.seen {
				record(uint64(index), uint64(span), after.ticks-before.ticks, after.kept-before.kept, after.seen-before.seen)
			}
		}
	}
}

func timeSpans(w workload) {
	knownAnswer := number("known_answer") != 0
	setLimits(number("interrupted_ticks"))
	p, s := plans(w)
	warmUp := seriesPlan{rounds: s.rounds, stretchTicks: s.warmUpTicks}

	entries := make([]stampedBatch, mostBatches(p, s)+mostBatches(p, warmUp))
	var entry *stampedBatch
	begin := func(index int) {
		entry = &entries[index]
		if knownAnswer {
			// Each setting lasts a few batches, so that the branch predictor's relearning does not show.
			entry.lengthened = uint64(index / 4 % (spanOutside + 1))
			setAdded(entry.lengthened)
		}
		entry.before.read()
		stampOutside()
	}
	end := func() {
		stampNone()
		for check := 0; knownAnswer && check < zeroChecks; check++ {
			stampZeroCheck()
		}
		entry.after.read()
	}
	if s.rounds > 1 {
		runSeries(p, warmUp, w, hooks{begin, end})
		entries = entries[mostBatches(p, warmUp):]
	}
	before := switchesByThread()
	raw := runSeries(p, s, w, hooks{begin, end})
	threads := uint64(0)
	for thread, switches := range switchesByThread() {
		if switches != before[thread] {
			threads++
		}
	}
	raw.record("batch", "stretch")
	recordSpans(entries[:len(raw.batches)])
	recordNumber("threads", threads)
}
