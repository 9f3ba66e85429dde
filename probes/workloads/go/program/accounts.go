package main

// The twin of probes/instruments/clock/accounts.cpp, which has the reasons. Its system calls are raw, so that the P
// stays with its thread.

import (
	"bytes"
	"strconv"
	"strings"
	"syscall"
	"unsafe"
)

type stretch struct{ batches, wallNs, cpuNs, idleNs, slept, sleeps uint64 }

const stretchColumns = "batches is_control wall_ns cpu_ns idle_ns slept sleeps"

func (s stretch) row() []uint64 {
	return []uint64{s.batches, 0, s.wallNs, s.cpuNs, s.idleNs, s.slept, s.sleeps}
}

var fileBuffer [1 << 17]byte // for the CPUs' lines of /proc/stat, on the largest machines

// readRaw returns what one call of read or getdents64 gives, which lasts until the next.
func readRaw(call uintptr, path string) []byte {
	name, _ := syscall.BytePtrFromString(path)
	file, _, problem := syscall.RawSyscall(syscall.SYS_OPENAT, 0, uintptr(unsafe.Pointer(name)), syscall.O_RDONLY)
	if problem != 0 {
		return nil
	}
	size, _, problem := syscall.RawSyscall(call, file, uintptr(unsafe.Pointer(&fileBuffer)), uintptr(len(fileBuffer)))
	syscall.RawSyscall(syscall.SYS_CLOSE, file, 0, 0)
	if problem != 0 {
		return nil
	}
	return fileBuffer[:size]
}

func field(line []byte, index int) uint64 {
	if fields := bytes.Fields(line); index < len(fields) {
		value, _ := strconv.ParseUint(string(fields[index]), 10, 64)
		return value
	}
	return 0
}

func nsOf(clock int32) uint64 {
	var time syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, uintptr(clock), uintptr(unsafe.Pointer(&time)), 0)
	return uint64(time.Nano())
}

func allThreads() (threads []int) {
	_, _, names := syscall.ParseDirent(readRaw(syscall.SYS_GETDENTS64, "/proc/self/task"), -1, nil)
	for _, name := range names {
		thread, _ := strconv.Atoi(name)
		threads = append(threads, thread)
	}
	if threads == nil {
		return []int{syscall.Gettid()}
	}
	return threads
}

func cpuNsOf(threads ...int) (sum uint64) {
	const threadSchedClock = 6
	for _, thread := range threads {
		sum += nsOf(^int32(thread)<<3 | threadSchedClock)
	}
	return sum
}

func idleTicks(cpus []string) (sum uint64) {
	stat := readRaw(syscall.SYS_READ, "/proc/stat")
	for _, cpu := range cpus {
		_, rest, _ := bytes.Cut(stat, []byte("\ncpu"+cpu+" "))
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		sum += field(line, 3) + field(line, 4)
	}
	return sum
}

const wholeProcess, thisThread = 0, 1

func sleeps(whose int) int64 {
	var usage syscall.Rusage
	syscall.Getrusage(whose, &usage)
	return usage.Nvcsw
}

func rise(before, after uint64) uint64 {
	if after < before {
		return 0
	}
	return after - before
}

const monotonicRaw = 4

type accounts struct {
	cpus                     []string
	threads                  []int
	idleTicks, cpuNs, wallNs uint64
	thread                   int
	sleeps, allSleeps        int64
}

func openAccounts() (a accounts) {
	a.cpus, a.threads = strings.Split(arguments["cpus"], ","), allThreads()
	a.idleTicks = idleTicks(a.cpus)
	a.allSleeps = sleeps(wholeProcess)
	a.thread, a.sleeps = syscall.Gettid(), sleeps(thisThread)
	a.cpuNs = cpuNsOf(a.threads...)
	a.wallNs = nsOf(monotonicRaw)
	return a
}

func (a accounts) close() (s stretch) {
	s.wallNs = nsOf(monotonicRaw) - a.wallNs
	s.cpuNs = rise(a.cpuNs, cpuNsOf(a.threads...))
	if syscall.Gettid() != a.thread || sleeps(thisThread) != a.sleeps {
		s.slept = 1
	}
	s.sleeps = uint64(sleeps(wholeProcess) - a.allSleeps)
	threads := allThreads()
	// The kernel lists threads from the oldest, and none of this program's ends.
	if len(threads) > len(a.threads) {
		s.cpuNs += cpuNsOf(threads[len(a.threads):]...)
	}
	const tickNs = 10_000_000 // USER_HZ is 100 on amd64 and arm64
	s.idleNs = rise(a.idleTicks, idleTicks(a.cpus)) * tickNs
	return s
}
