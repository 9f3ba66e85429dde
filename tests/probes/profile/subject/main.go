// Programs whose switches are known, for `gmpbench profile` to find.
//
//	subject NAME AMOUNT [WORK]
//
// AMOUNT is a number of rounds, or an amount of CPU time such as 2s, which a busy machine does not shorten.
// For the programs in delays.go it is wall time.
// WORK is the number of steps of arithmetic between two switches. The subject prints what it counted.
package main

import (
	"fmt"
	"os"
	"runtime/trace"
	"strconv"
	"syscall"
	"time"
)

// Each runs a thousand rounds, and returns how many switches that makes on one P.
var subjects = map[string]func() int{
	"pair":       pair,
	"poll":       poll,
	"spawn":      spawn,
	"sockets":    sockets,
	"parent":     parent,
	"compute":    compute,
	"signals":    signals,
	"waits":      waits,
	"threads":    threads,
	"long-calls": longCalls,
	"uneven":     uneven,
}

const batch = 1000

var steps int

//go:noinline
func work(value int) int {
	for step := 0; step < steps; step++ {
		value = value*31 + step
	}
	return value
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "subject:", err)
		os.Exit(3)
	}
}

func main() {
	name := os.Args[1]
	if len(os.Args) > 3 {
		steps, _ = strconv.Atoi(os.Args[3])
	}
	rounds, _ := strconv.Atoi(os.Args[2])
	budget, _ := time.ParseDuration(os.Args[2])
	if path := os.Getenv("SUBJECT_TRACE"); path != "" {
		file, err := os.Create(path)
		check(err)
		check(trace.Start(file))
		defer trace.Stop()
	}
	if os.Getenv("SUBJECT_PPROF") != "" {
		defer profileSelf(os.Getenv("SUBJECT_PPROF"))()
	}
	if name == "exec" {
		execAgain(rounds)
	}
	if idlers, _ := strconv.Atoi(os.Getenv("SUBJECT_THREADS")); idlers > 0 {
		startIdleThreads(idlers)
	}
	if path := os.Getenv("SUBJECT_PID"); path != "" {
		check(os.WriteFile(path, []byte(strconv.Itoa(os.Getpid())), 0o644))
	}
	if trouble := troubles[name]; trouble != nil {
		trouble(time.Now().Add(budget))
		return
	}
	start := time.Now()
	switches := 0
	for done := 0; done < rounds || (budget > 0 && cpuTime() < budget); done += batch {
		switches += subjects[name]()
	}
	fmt.Printf("switches %d seconds %f\n", switches, time.Since(start).Seconds())
}
