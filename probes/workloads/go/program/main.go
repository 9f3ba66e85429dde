// The worker for real Go. It follows probes/workers/protocol.hpp, as the C++ workers do.
package main

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"unsafe"
)

type workload struct {
	run   func(rounds uint64)
	units func() uint64
}

var (
	arguments = map[string]string{}
	// Printing waits until the end, since a write is a system call that can move the P to another thread.
	records = make([]byte, 0, 1<<20)
)

func fail(problem any) {
	fmt.Fprintln(os.Stderr, problem)
	os.Exit(1)
}

func number(key string) uint64 {
	value, err := strconv.ParseUint(arguments[key], 10, 64)
	if err != nil {
		fail("no number " + key + "=; this program is meant to be started by gmpbench")
	}
	return value
}

// table names a table's columns, and returns the function that records a row of it.
func table(name, columns string) func(numbers ...uint64) {
	records = append(records, "#"+name+" "+columns+"\n"...)
	return func(numbers ...uint64) {
		records = append(records, name...)
		for _, value := range numbers {
			records = strconv.AppendUint(append(records, ' '), value, 10)
		}
		records = append(records, '\n')
	}
}

func recordNumber(name string, value uint64) { table(name, "value")(value) }

func recordResidentBytes() {
	status, _ := os.ReadFile("/proc/self/status")
	if _, rest, found := bytes.Cut(status, []byte("RssAnon:")); found {
		if kibibytes, err := strconv.ParseUint(string(bytes.Fields(rest)[0]), 10, 64); err == nil {
			recordNumber("resident", kibibytes*1024)
		}
	}
}

func (w workload) unitsIn(rounds uint64) uint64 {
	before := w.units()
	w.run(rounds)
	return w.units() - before
}

// runInBatches is run_in_batches of probes/workloads/workload.hpp.
func (w workload) runInBatches(rounds uint64) {
	for batches := uint64(128); batches > 0; batches-- {
		if batch := rounds / batches; batch > 0 {
			w.run(batch)
			rounds -= batch
		}
	}
}

// The stepper splits the stream of instructions at this function.
//
//go:noinline
func stepMark() {}

// beStepped never returns: the stepper ends the process when it has seen enough.
func beStepped(w workload) {
	rounds, segments := number("rounds"), number("segments")
	w.run(2)
	shorter := w.unitsIn(rounds)
	longer := w.unitsIn(2 * rounds)
	table("step", "thread units")(uint64(syscall.Gettid()), longer-shorter)
	syscall.RawSyscall(syscall.SYS_WRITE, 1, uintptr(unsafe.Pointer(&records[0])), uintptr(len(records)))
	syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGSTOP)
	for segment := uint64(1); segment <= segments; segment++ {
		stepMark()
		w.run(segment * rounds)
		stepMark()
	}
	stepMark()
	w.run(1 << 30)
}

func drive(run func(rounds uint64), units func() uint64) {
	w := workload{run, units}
	if stamped {
		timeSpans(w)
		return
	}
	switch arguments["mode"] {
	case "time":
		timeBatches(w)
	case "observe":
		recordObservation()
	case "step":
		beStepped(w)
	default:
		before := w.units()
		w.runInBatches(number("rounds"))
		recordNumber("units", w.units()-before)
		recordResidentBytes()
	}
}

func main() {
	for _, argument := range os.Args[1:] {
		key, value, _ := strings.Cut(argument, "=")
		arguments[key] = value
	}
	if arguments["mode"] == "version" {
		fmt.Println(runtime.Version())
		return
	}
	s := sizes{number("goroutines"), number("procs"), number("buffer"), number("working_set")}
	if uint64(runtime.NumCPU()) != s.procs || uint64(runtime.GOMAXPROCS(0)) != s.procs {
		fail("the Go worker is not confined to one CPU for each P")
	}
	scenario, found := findScenario(arguments["scenario"])
	if !found {
		fail("no scenario " + arguments["scenario"] + " on go")
	}
	if err := scenario(s, drive); err != nil {
		fail(err)
	}
	if _, err := os.Stdout.Write(records); err != nil {
		fail(err)
	}
}
