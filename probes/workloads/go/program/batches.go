package main

// The timing loop of probes/instruments/clock/batches.hpp, which has the reasons. It must run on a goroutine.

import "math"

func ticks() uint64
func chain(turns uint64)
func check(turns uint64)
func delay(turns uint64)

type plan struct{ batchTicks, chainTurns, checkTurns, ditherTurns, controlTurns uint64 }

type seriesPlan struct{ rounds, warmUpTicks, ticks, stretchTicks, workBlockTicks, controlBlockTicks uint64 }

// In place of a number of rounds.
const control = 0

type batch struct{ check, chain, empty, work, units uint64 }

type rawSeries struct {
	batches   []batch
	stretches []stretch
}

// A watcher's functions are called around each batch's work.
type watcher struct {
	begin func(index int)
	end   func()
}

// plans reads both plans, and finds the rounds of a batch unless they are given.
func plans(w workload) (plan, seriesPlan) {
	p := plan{number("batch_ticks"), number("chain_turns"), number("check_turns"), number("dither_turns"), number("control_turns")}
	s := seriesPlan{number("rounds"), number("warm_up_ticks"), number("ticks"), number("stretch_ticks"),
		number("work_block_ticks"), number("control_block_ticks")}
	if s.rounds == 0 {
		s.rounds = roundsLasting(p.batchTicks, w)
	}
	return p, s
}

func roundsLasting(length uint64, w workload) uint64 {
	const mostTries, schedulerPeriod = 4, 8
	for rounds := uint64(1); ; rounds *= 2 {
		least, spent := uint64(math.MaxUint64), uint64(0)
		for tries := 0; tries < mostTries && least >= length/2 && spent < 4000*length; tries++ {
			start := ticks()
			w.run(rounds)
			took := ticks() - start
			spent += took
			if took < least {
				least = took
			}
		}
		if least > 0 && least >= length/2 {
			fitting := (rounds*length + least - 1) / least
			if fitting < schedulerPeriod {
				return fitting
			}
			return fitting / schedulerPeriod * schedulerPeriod
		}
	}
}

func mostBatches(p plan, s seriesPlan) int {
	return int(2*(s.ticks+s.workBlockTicks+s.controlBlockTicks+2*s.stretchTicks)/p.batchTicks + 3)
}

func runBatches(p plan, rounds, length uint64, w workload, around watcher, room []batch, first int) int {
	const rehearsal, manyTimes = 32, 32
	began := ticks()
	random := began
	for index := first; ; index++ {
		check(p.checkTurns/rehearsal + 1)
		chain(p.chainTurns/rehearsal + 1)
		ticks()
		beforeCheck := ticks()
		check(p.checkTurns)
		beforeChain := ticks()
		chain(p.chainTurns)
		beforeEmpty := ticks()
		afterEmpty := ticks()
		b := &room[index]
		*b = batch{check: beforeChain - beforeCheck, chain: beforeEmpty - beforeChain, empty: afterEmpty - beforeEmpty}
		due := length
		if index == first+1 {
			due *= manyTimes
		}
		if index+1 == len(room) || (index > first && afterEmpty-began >= due) {
			return index + 1 - first
		}
		random = random*6364136223846793005 + 1
		delay(1 + random>>33%p.ditherTurns)
		// No call in here has a prologue, at which other goroutines could be given a turn.
		if rounds == control {
			start := ticks()
			chain(p.controlTurns)
			b.work, b.units = ticks()-start, 1
			continue
		}
		units := w.units()
		around.begin(index)
		start := ticks()
		w.run(rounds)
		b.work = ticks() - start
		around.end()
		b.units = w.units() - units
	}
}

func runSeries(p plan, s seriesPlan, w workload, around watcher) (raw rawSeries) {
	raw.batches = make([]batch, mostBatches(p, s))
	for index := range raw.batches {
		raw.batches[index].units = 1
	}
	used := 0
	hasRoom := func() bool { return used+3 <= len(raw.batches) }
	runBlock := func(rounds, length uint64) {
		stretchTicks := s.stretchTicks
		if s.controlBlockTicks != 0 && length < stretchTicks {
			stretchTicks = length
		}
		for began, over := ticks(), false; hasRoom() && !over; over = ticks()-began >= length {
			opened := openAccounts()
			count := runBatches(p, rounds, stretchTicks, w, around, raw.batches, used)
			closed := opened.close()
			closed.batches = uint64(count)
			if rounds == control {
				closed.isControl = 1
			}
			raw.stretches = append(raw.stretches, closed)
			used += count
		}
	}
	if s.controlBlockTicks == 0 {
		runBlock(s.rounds, s.ticks)
	} else {
		for began, over := ticks(), false; hasRoom() && !over; over = ticks()-began+s.workBlockTicks >= s.ticks {
			runBlock(s.rounds, s.workBlockTicks)
			runBlock(control, s.controlBlockTicks)
		}
	}
	raw.batches = raw.batches[:used]
	return raw
}

func (raw rawSeries) record(batchTable, stretchTable string) {
	record := table(batchTable, "check chain empty work units")
	for _, b := range raw.batches {
		record(b.check, b.chain, b.empty, b.work, b.units)
	}
	record = table(stretchTable, stretchColumns)
	for _, s := range raw.stretches {
		record(s.row()...)
	}
}

func timeBatches(w workload) {
	recordResidentBytes()
	p, s := plans(w)
	takeSamples(p, s, w)
	var lateBefore uint64
	if lateNs != nil {
		lateBefore = lateNs.Load()
	}
	raw := runSeries(p, s, w, watcher{func(int) {}, func() {}})
	if lateNs != nil {
		recordNumber("late", lateNs.Load()-lateBefore)
	}
	raw.record("batch", "stretch")
	recordNumber("rounds", s.rounds)
}
