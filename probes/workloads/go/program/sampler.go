package main

// The sampler of probes/instruments/sampler/sampler.cpp. Go's own profiler counts CPU time in kernel ticks, which is far
// too coarse, so SIGPROF gets a handler that the runtime knows nothing of.

import (
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// handlers returns the addresses of the signal handler, which calls onTimer, and of its way back to the kernel.
func handlers() (handler, restorer uintptr)

// The starts of the runtime's g and m, which its own assembly has fixed since before Go 1.19.
type goroutine struct {
	stackLow, stackHigh uintptr
	_                   [4]uintptr
	thread              *struct{ g0 *goroutine }
}

type interruption struct {
	pc, frame, returnAddress uintptr
	lowestFrame              uintptr
	asleep                   bool
}

type sample struct{ batch, thread, pc, entry, asleep uint64 }

const noBatch = ^uint64(0)

var (
	samples      []sample
	sampleCount  uint64
	currentBatch = noBatch
)

//go:nosplit
func pointerTo(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

//go:nosplit
func wordAt(address uintptr) uintptr { return *(*uintptr)(pointerTo(address)) }

// onTimer runs on the signal stack, where nothing may grow the stack, allocate or write a pointer.
//
//go:nosplit
func onTimer(g *goroutine, thread uint64, context *signalContext) {
	batch := atomic.LoadUint64(&currentBatch)
	if batch == noBatch {
		return
	}
	slot := atomic.AddUint64(&sampleCount, 1) - 1
	if slot >= uint64(len(samples)) {
		return
	}
	i, g := context.interruption(g)
	s := sample{batch: batch, thread: thread, pc: uint64(i.pc)}
	if i.asleep {
		s.asleep = 1
	}
	if g != nil && g.thread != nil && g == g.thread.g0 && i.lowestFrame >= g.stackLow && i.lowestFrame < g.stackHigh {
		entry, floor := i.returnAddress, i.lowestFrame
		for frame := i.frame; frame >= floor && frame+16 <= g.stackHigh && frame%8 == 0; frame = wordAt(frame) {
			entry, floor = wordAt(frame+8), frame+16
		}
		s.entry = uint64(entry)
	}
	samples[slot] = s
}

type timers struct {
	ids     []uintptr
	problem syscall.Errno
}

func (t *timers) start(thread int, periodNs uint64) {
	const toThread, monotonic = 4, 1
	event := struct {
		value                  uint64
		signal, notify, thread int32
		_                      [11]int32
	}{value: uint64(thread), signal: int32(syscall.SIGPROF), notify: toThread, thread: int32(thread)}
	var id int32
	_, _, problem := syscall.RawSyscall(syscall.SYS_TIMER_CREATE, monotonic,
		uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&id)))
	if problem != 0 {
		t.problem = problem
		return
	}
	period := syscall.NsecToTimespec(int64(periodNs))
	schedule := [2]syscall.Timespec{period, period}
	syscall.RawSyscall6(syscall.SYS_TIMER_SETTIME, uintptr(id), 0, uintptr(unsafe.Pointer(&schedule)), 0, 0, 0)
	t.ids = append(t.ids, uintptr(id))
}

func (t *timers) stop() {
	for _, id := range t.ids {
		syscall.RawSyscall(syscall.SYS_TIMER_DELETE, id, 0, 0)
	}
	t.ids = t.ids[:0]
}

func installHandler() {
	const withInfo, ownRestorer, onStack, restart = 0x4, 0x4000000, 0x8000000, 0x10000000
	handler, restorer := handlers()
	action := [4]uintptr{handler, withInfo | ownRestorer | onStack | restart, restorer, ^uintptr(0)}
	syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGPROF), uintptr(unsafe.Pointer(&action)), 0, 8, 0, 0)
}

func takeSamples(p plan, s seriesPlan, w workload) {
	series := seriesPlan{rounds: 1, stretchTicks: s.warmUpTicks}
	if s.rounds > 1 {
		series.rounds = 4 * s.rounds
	}
	period, procs := number("sample_period_ns"), number("procs")
	samples = make([]sample, number("most_samples"))
	installHandler()
	var running timers
	if procs > 1 {
		threads, _ := os.ReadDir("/proc/self/task")
		for _, entry := range threads {
			thread, _ := strconv.Atoi(entry.Name())
			running.start(thread, period*((uint64(len(threads))+procs-1)/procs))
		}
	}
	// With one P, only the thread that holds it is sampled: signals would wake the others onto its CPU.
	sampled := 0
	begin := func(index int) {
		if thread := syscall.Gettid(); procs == 1 && thread != sampled {
			running.stop()
			running.start(thread, period)
			sampled = thread
		}
		atomic.StoreUint64(&currentBatch, uint64(index))
	}
	end := func() { atomic.StoreUint64(&currentBatch, noBatch) }
	raw := runSeries(p, series, w, watcher{begin, end})
	running.stop()

	record := table("sample", "batch thread pc entry asleep")
	for index, s := range samples {
		if uint64(index) < atomic.LoadUint64(&sampleCount) {
			record(s.batch, s.thread, s.pc, s.entry, s.asleep)
		}
	}
	raw.record("sampled", "sampled_stretch")
	if running.problem != 0 {
		recordNumber("sampler_error", uint64(running.problem))
	}
}
