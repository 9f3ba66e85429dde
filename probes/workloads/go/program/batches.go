package main

// The timing loop of probes/instruments/clock/batches.hpp, which has the reasons. It must run on a goroutine.

func ticks() uint64
func chain(turns uint64)
func check(turns uint64)
func delay(turns uint64)

type plan struct{ batchTicks, chainTurns, checkTurns, ditherTurns uint64 }

type batch struct{ check, chain, empty, work, units uint64 }

func roundsPerBatch(p plan, w workload) uint64 {
	for rounds := uint64(1); ; rounds *= 2 {
		spent, filled := uint64(0), true
		for tries := 0; filled && tries < 4 && spent < 4000*p.batchTicks; tries++ {
			start := ticks()
			w.run(rounds)
			took := ticks() - start
			spent += took
			filled = took >= p.batchTicks
		}
		if filled {
			return rounds
		}
	}
}

func runBatches(p plan, rounds, length uint64, w workload, begin func(index int), end func()) []batch {
	batches := make([]batch, length/p.batchTicks+3)
	for index := range batches {
		batches[index].units = 1
	}
	first := ticks()
	random := first
	for index := 0; ; index++ {
		check(2)
		beforeCheck := ticks()
		check(p.checkTurns)
		beforeChain := ticks()
		chain(p.chainTurns)
		beforeEmpty := ticks()
		afterEmpty := ticks()
		b := &batches[index]
		*b = batch{check: beforeChain - beforeCheck, chain: beforeEmpty - beforeChain, empty: afterEmpty - beforeEmpty}
		if index+1 == len(batches) || (index >= 2 && afterEmpty-first >= length) {
			return batches[:index+1]
		}
		random = random*6364136223846793005 + 1
		delay(1 + random>>33%p.ditherTurns)
		units := w.units()
		begin(index)
		start := ticks()
		w.run(rounds)
		b.work = ticks() - start
		end()
		b.units = w.units() - units
	}
}

func recordBatches(name string, batches []batch) {
	record := table(name, "check chain empty work units")
	for _, b := range batches {
		record(b.check, b.chain, b.empty, b.work, b.units)
	}
}

func timeBatches(w workload) {
	p := plan{number("batch_ticks"), number("chain_turns"), number("check_turns"), number("dither_turns")}
	rounds := roundsPerBatch(p, w)
	recordResidentBytes()
	if rounds > 1 {
		takeSamples(p, 4*rounds, w)
	} else {
		takeSamples(p, 1, w)
	}
	begin, end := func(int) {}, func() {}
	batches := runBatches(p, rounds, number("ticks"), w, begin, end)
	const enough = 100
	if len(batches) < enough {
		nothing := workload{func(uint64) {}, func() uint64 { return 0 }}
		recordBatches("spare", runBatches(p, 0, enough*p.batchTicks, nothing, begin, end))
	}
	recordBatches("batch", batches)
}
