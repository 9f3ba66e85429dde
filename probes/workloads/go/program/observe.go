package main

// The twin of GmpWorkload::observe and of probes/workloads/latency_log.hpp.

import "sync/atomic"

type observation struct {
	switches, moves uint64
	hasMoves        bool
	latencies       []uint64
}

// observe does whole rounds of the hosted scenario for about this long, and observes them.
var observe func(ns int64) observation

func recordObservation() {
	accounts := openAccounts()
	seen := observe(int64(number("ns")))
	table("observed_stretch", stretchColumns)(accounts.close().row()...)
	recordNumber("units", seen.switches)
	if seen.hasMoves {
		recordNumber("moves", seen.moves)
	}
	recordLatency := table("latency", "value")
	for _, ns := range seen.latencies {
		recordLatency(ns)
	}
}

const enoughLatencies = 1 << 14

type latencyLog struct {
	_     padding
	on    atomic.Bool
	slots []atomic.Int64
	_     padding
	count atomic.Uint64
	_     padding
}

var latencies latencyLog

func (l *latencyLog) add(ns int64) {
	if !l.on.Load() {
		return
	}
	if index := l.count.Add(1) - 1; index < uint64(len(l.slots)) {
		l.slots[index].Store(ns)
	}
}

func observeCycle(s sizes, c cycle, ns int64) (result observation) {
	const warmUpNs, lotNs = 35e6, 200e3
	runFor := func(length int64) {
		end := nanotime() + length
		for lot := uint64(1); latencies.count.Load() < enoughLatencies; {
			start := nanotime()
			c.repeat(lot)
			now := nanotime()
			if now >= end {
				break
			}
			if now-start < lotNs {
				lot *= 2
			}
		}
		c.finish()
	}
	latencies.slots = make([]atomic.Int64, enoughLatencies+8*s.goroutines)
	for index := range latencies.slots {
		latencies.slots[index].Store(-1)
	}
	log := &turnLog{}
	if result.hasMoves = s.procs > 1; result.hasMoves {
		log = startTurnLog(s, c.shape)
	}
	runFor(warmUpNs)
	switches, moves := c.units(), log.moves()
	latencies.on.Store(true)
	runFor(ns)
	result.moves = log.moves() - moves
	result.switches = c.units() - switches
	latencies.on.Store(false)
	setTurnLog(nil)
	for index := range latencies.slots {
		if latency := latencies.slots[index].Load(); latency >= 0 {
			result.latencies = append(result.latencies, uint64(latency))
		}
	}
	return result
}
