package main

// The timing loop of probes/instruments/clock/batches.hpp, which has the reasons. It must run on a goroutine.

import "math"

func ticks() uint64
func chain(turns uint64)
func check(turns uint64)
func delay(turns uint64)

type plan struct{ batchTicks, chainTurns, checkTurns, ditherTurns uint64 }

type seriesPlan struct{ rounds, warmUpTicks, ticks, stretchTicks, gaugedBatches uint64 }

type batch struct{ check, chain, empty, work, units uint64 }

type rawSeries struct {
	batches   []batch
	stretches []stretch
}

// These are called around each batch's work.
type hooks struct {
	begin func(index int)
	end   func()
}

// plans reads both plans, and finds the rounds of a batch unless they are given.
func plans(w workload) (plan, seriesPlan) {
	p := plan{number("batch_ticks"), number("chain_turns"), number("check_turns"), number("dither_turns")}
	s := seriesPlan{number("rounds"), number("warm_up_ticks"), number("ticks"), number("stretch_ticks"), number("gauged_batches")}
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
	return int(2*(s.ticks+2*s.stretchTicks)/p.batchTicks + 3)
}

func nextRandom(state *uint64) uint64 {
	*state = *state*6364136223846793005 + 1
	return *state >> 33
}

// runGauges returns the time at which it ended.
func runGauges(p plan, b *batch) uint64 {
	const rehearsal = 32
	check(p.checkTurns/rehearsal + 1)
	chain(p.chainTurns/rehearsal + 1)
	ticks()
	beforeCheck := ticks()
	check(p.checkTurns)
	beforeChain := ticks()
	chain(p.chainTurns)
	beforeEmpty := ticks()
	afterEmpty := ticks()
	b.check, b.chain, b.empty = beforeChain-beforeCheck, beforeEmpty-beforeChain, afterEmpty-beforeEmpty
	return afterEmpty
}

func runBatches(p plan, s seriesPlan, w workload, around hooks, room []batch, first int) int {
	const manyTimes = 32
	began := ticks()
	random, now, shortest := began, began, s.stretchTicks
	for index := first; ; index++ {
		b, full := &room[index], index+1 == len(room)
		*b = batch{}
		if full || s.gaugedBatches == 0 || now-began+s.gaugedBatches*shortest >= s.stretchTicks {
			now = runGauges(p, b)
			due := s.stretchTicks
			if index == first+1 {
				due *= manyTimes
			}
			if full || (index > first && now-began >= due) {
				return index + 1 - first
			}
		}
		delay(1 + nextRandom(&random)%p.ditherTurns)
		units := w.units()
		around.begin(index)
		start := ticks()
		w.run(s.rounds)
		now = ticks()
		around.end()
		b.work, b.units = now-start, w.units()-units
		if b.work < shortest {
			shortest = b.work
		}
	}
}

func runSeries(p plan, s seriesPlan, w workload, around hooks) (raw rawSeries) {
	raw.batches = make([]batch, mostBatches(p, s))
	for index := range raw.batches {
		raw.batches[index].units = 1 // so that no page fault comes between batches
	}
	used, random := 0, ticks()
	for began, over := ticks(), false; !over; over = used+3 > len(raw.batches) || ticks()-began >= s.ticks {
		one := s
		if s.gaugedBatches != 0 {
			one.stretchTicks += nextRandom(&random) % (s.stretchTicks/2 + 1)
		}
		opened := openAccounts()
		count := runBatches(p, one, w, around, raw.batches, used)
		if s.gaugedBatches != 0 { // see AccountsAfterALook in probes/workers/plain.cpp
			const threadCPUClock = 3
			start := ticks()
			nsOf(threadCPUClock)
			raw.batches[used+count-1].work = ticks() - start
		}
		closed := opened.close()
		closed.batches = uint64(count)
		raw.stretches = append(raw.stretches, closed)
		used += count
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
	raw := runSeries(p, s, w, hooks{func(int) {}, func() {}})
	if lateNs != nil {
		recordNumber("late", lateNs.Load()-lateBefore)
	}
	raw.record("batch", "stretch")
	recordNumber("rounds", s.rounds)
}
