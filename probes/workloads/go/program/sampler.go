package main

// The sampler of probes/instruments/sampler/sampler.cpp, which has the reasons. Go's own profiler counts CPU time in
// kernel ticks, which is far too coarse, so SIGPROF gets a handler that the runtime knows nothing of.

import (
	"os"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// handlers returns the addresses of the signal handler, which calls onTimer, and of its way back to the kernel.
func handlers() (handler, restorer uintptr)

type interruption struct {
	pc, sp, frame, returnAddress uintptr
	asleep                       bool
}

type sample struct {
	batch, thread, pc, top, asleep uint64
	callers                        [24]uint32
}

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

//go:nosplit
func endsASleep(result int64) bool {
	return result == 0 || result == -int64(syscall.EINTR) || result == -int64(syscall.ETIMEDOUT)
}

//go:nosplit
func isReadable(address uintptr, knownPage *uintptr) bool {
	const leastPage = 4096
	if address/leastPage != *knownPage {
		_, _, problem := syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, ^uintptr(0), address, 0, 8, 0, 0)
		if problem != syscall.EINVAL {
			return false
		}
		*knownPage = address / leastPage
	}
	return true
}

// onTimer runs on the signal stack, where nothing may grow the stack, allocate or write a pointer.
//
//go:nosplit
func onTimer(thread uint64, context *signalContext) {
	batch := atomic.LoadUint64(&currentBatch)
	if batch == noBatch {
		return
	}
	slot := atomic.AddUint64(&sampleCount, 1) - 1
	if slot >= uint64(len(samples)) {
		return
	}
	i, s := context.interruption(), &samples[slot]
	s.batch, s.thread, s.pc, s.top = batch, thread, uint64(i.pc), uint64(i.returnAddress)
	if i.asleep {
		s.asleep = 1
	}
	frame, page, kept := i.frame, i.sp/4096, 0
	for range s.callers {
		if frame == 0 || frame%8 != 0 || !isReadable(frame, &page) || !isReadable(frame+8, &page) {
			break
		}
		if caller := wordAt(frame + 8); caller>>32 == 0 {
			s.callers[kept] = uint32(caller)
			kept++
		}
		frame = wordAt(frame)
	}
}

type timers struct {
	periodNs uint64
	byThread map[int]uintptr
	problem  syscall.Errno
}

// start does nothing for a thread that has its timer.
func (t *timers) start(thread int) {
	if _, found := t.byThread[thread]; found || t.periodNs == 0 {
		return
	}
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
	period := syscall.NsecToTimespec(int64(t.periodNs))
	schedule := [2]syscall.Timespec{period, period}
	syscall.RawSyscall6(syscall.SYS_TIMER_SETTIME, uintptr(id), 0, uintptr(unsafe.Pointer(&schedule)), 0, 0, 0)
	t.byThread[thread] = uintptr(id)
}

// startAll leaves out sysmon, which holds no P and would be hurried by a signal. The kernel lists threads as they
// were started, and sysmon is the first after the main one.
func (t *timers) startAll() {
	folder, err := os.Open("/proc/self/task")
	if err != nil {
		t.problem = syscall.ENOENT
		return
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	for index, name := range names {
		if thread, _ := strconv.Atoi(name); index != 1 {
			t.start(thread)
		}
	}
}

func (t *timers) stop() {
	for thread, id := range t.byThread {
		syscall.RawSyscall(syscall.SYS_TIMER_DELETE, id, 0, 0)
		delete(t.byThread, thread)
	}
}

func installHandler() {
	const withInfo, ownRestorer, onStack, restart = 0x4, 0x4000000, 0x8000000, 0x10000000
	handler, restorer := handlers()
	action := [4]uintptr{handler, withInfo | ownRestorer | onStack | restart, restorer, ^uintptr(0)}
	syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGPROF), uintptr(unsafe.Pointer(&action)), 0, 8, 0, 0)
}

func takeSamples(p plan, s seriesPlan, w workload) {
	everyThread := number("sample_every_thread") != 0
	series := seriesPlan{rounds: s.rounds, stretchTicks: s.warmUpTicks}
	if least := number("sample_least_ticks"); least > series.stretchTicks {
		series.stretchTicks = least
	}
	if s.rounds > 1 && !everyThread {
		series.rounds *= 4
	}
	samples = make([]sample, number("most_samples"))
	installHandler()
	running := timers{periodNs: number("sample_period_ns"), byThread: map[int]uintptr{}}
	known := 0 // how many threads there were, or which one held the P
	begin := func(index int) {
		if everyThread {
			if threads, _ := runtime.ThreadCreateProfile(nil); threads != known {
				running.startAll()
				known = threads
			}
		} else if thread := syscall.Gettid(); thread != known {
			running.stop()
			running.start(thread)
			known = thread
		}
		atomic.StoreUint64(&currentBatch, uint64(index))
	}
	end := func() { atomic.StoreUint64(&currentBatch, noBatch) }
	raw := runSeries(p, series, w, hooks{begin, end})
	running.stop()

	recordSamples()
	raw.record("sampled", "sampled_stretch")
	if running.problem != 0 {
		recordNumber("sampler_error", uint64(running.problem))
	}
}

func recordSamples() {
	taken := samples
	if count := atomic.LoadUint64(&sampleCount); count < uint64(len(taken)) {
		taken = taken[:count]
	}
	record := table("sample", "batch thread pc top asleep")
	for index := range taken {
		s := &taken[index]
		record(s.batch, s.thread, s.pc, s.top, s.asleep)
	}
	record = table("sample_caller", "sample address")
	for index := range taken {
		for _, caller := range &taken[index].callers {
			if caller != 0 {
				record(uint64(index), uint64(caller))
			}
		}
	}
}
