package main

// The scenarios, in the same shapes as those of the built-in runtime. The goroutine that calls run is number 0.
// The others are never stopped, since the program ends after one scenario.

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"
)

type sizes struct{ goroutines, procs, buffer, workingSet uint64 }

// A driver times run. With one P, operations counts the switches so far, or the calls in the syscall scenario.
type driver = func(run func(rounds uint64), operations func() uint64)

var scenarios = map[string]func(s sizes, drive driver) error{
	"chan-pingpong": chanPingpong,
	"chan-buffered": chanBuffered,
	"yield":         yield,
	"spawn":         spawn,
	"select":        selectRing,
	"mutex":         mutexRing,
	"syscall":       quickSyscall,
	"stack-growth":  stackGrowth,
}

//go:noinline
func touch(memory []byte) {
	const cacheLine = 64
	for offset := 0; offset < len(memory); offset += cacheLine {
		memory[offset]++
	}
}

// A workingSet is one goroutine's share of the memory that is touched between switches.
type workingSet []byte

func (w workingSet) use() {
	if len(w) != 0 {
		touch(w)
	}
}

// workingSets returns a function that gives each goroutine its share, already resident.
func workingSets(s sizes) func(number uint64) workingSet {
	memory := make([]byte, s.goroutines*s.workingSet)
	touch(memory)
	return func(number uint64) workingSet { return memory[number*s.workingSet:][:s.workingSet] }
}

// startOthers starts goroutines 1 and up, and waits until all are under way.
func startOthers(s sizes, body func(number uint64)) {
	var started atomic.Uint64
	for number := uint64(1); number < s.goroutines; number++ {
		go func(number uint64) {
			started.Add(1)
			body(number)
		}(number)
	}
	for started.Load()+1 < s.goroutines {
		runtime.Gosched()
	}
}

// host runs one round, so that the driver's first is like its others, then the driver. It returns the rounds done.
func host(drive driver, repeat func(rounds uint64), operations func() uint64) (done uint64) {
	run := func(rounds uint64) {
		done += rounds
		repeat(rounds)
	}
	run(1)
	drive(run, operations)
	return done
}

func expect(outcome bool, what string) error {
	if outcome {
		return nil
	}
	return errors.New("the scenario went wrong: it is not true that " + what)
}

// hostRing drives a ring whose token grows by one at each switch.
func hostRing(s sizes, drive driver, token *uint64, repeat func(rounds uint64)) error {
	done := host(drive, repeat, func() uint64 { return *token })
	return expect(*token == done*s.goroutines, "the token visited every goroutine")
}

func makeChannels(count uint64) []chan uint64 {
	channels := make([]chan uint64, count)
	for i := range channels {
		channels[i] = make(chan uint64)
	}
	return channels
}

func chanPingpong(s sizes, drive driver) error {
	links, share := makeChannels(s.goroutines), workingSets(s)
	startOthers(s, func(number uint64) {
		own, next, memory := links[number], links[(number+1)%s.goroutines], share(number)
		for {
			token := <-own
			memory.use()
			next <- token + 1
		}
	})
	token, memory := uint64(0), share(0)
	return hostRing(s, drive, &token, func(rounds uint64) {
		for ; rounds > 0; rounds-- {
			memory.use()
			links[1] <- token + 1
			token = <-links[0]
		}
	})
}

func selectRing(s sizes, drive driver) error {
	links, stops, share := makeChannels(s.goroutines), makeChannels(s.goroutines), workingSets(s)
	startOthers(s, func(number uint64) {
		own, next, stop, memory := links[number], links[(number+1)%s.goroutines], stops[number], share(number)
		for {
			select {
			case token := <-own:
				memory.use()
				next <- token + 1
			case <-stop:
			}
		}
	})
	token, memory := uint64(0), share(0)
	return hostRing(s, drive, &token, func(rounds uint64) {
		for ; rounds > 0; rounds-- {
			memory.use()
			links[1] <- token + 1
			select {
			case token = <-links[0]:
			case <-stops[0]:
			}
		}
	})
}

// Each mutex is kept locked, so that its goroutine parks on it until the one before unlocks it.
func mutexRing(s sizes, drive driver) error {
	links := make([]struct {
		sync.Mutex
		token uint64
	}, s.goroutines)
	for i := range links {
		links[i].Lock()
	}
	share := workingSets(s)
	startOthers(s, func(number uint64) {
		own, next, memory := &links[number], &links[(number+1)%s.goroutines], share(number)
		for {
			own.Lock()
			memory.use()
			next.token = own.token + 1
			next.Unlock()
		}
	})
	token, memory := uint64(0), share(0)
	return hostRing(s, drive, &token, func(rounds uint64) {
		for ; rounds > 0; rounds-- {
			memory.use()
			links[1].token = token + 1
			links[1].Unlock()
			links[0].Lock()
			token = links[0].token
		}
	})
}

// Go does not count its switches, but with one P a goroutine can see that another has run since it last did.
type switchCounter struct{ running, switches uint64 }

func (c *switchCounter) notice(number uint64) {
	if c.running != number {
		c.running = number
		c.switches++
	}
}

var errNeedsOneP = errors.New("this scenario's switches can be counted in Go only with one P")

func chanBuffered(s sizes, drive driver) error {
	if s.procs != 1 {
		return errNeedsOneP
	}
	values, sums, share := make(chan uint64, s.buffer), make(chan uint64), workingSets(s)
	var counter switchCounter
	startOthers(s, func(number uint64) {
		sum, memory := uint64(0), share(number)
		for value := range values {
			counter.notice(number)
			memory.use()
			sum += value
		}
		sums <- sum
	})
	sent, memory := uint64(0), share(0)
	host(drive, func(rounds uint64) {
		for left := rounds * (s.buffer + 2); left > 0; left-- {
			memory.use()
			sent++
			values <- sent
			counter.notice(0)
		}
	}, func() uint64 { return counter.switches })

	close(values)
	sum := uint64(0)
	for consumer := uint64(1); consumer < s.goroutines; consumer++ {
		sum += <-sums
	}
	return expect(2*sum == sent*(sent+1), "every value arrived once")
}

func yield(s sizes, drive driver) error {
	if s.procs != 1 {
		return errNeedsOneP
	}
	yields, share := uint64(0), workingSets(s)
	loop := func(memory workingSet, times uint64) {
		for ; times > 0; times-- {
			memory.use()
			runtime.Gosched()
			yields++
		}
	}
	startOthers(s, func(number uint64) { loop(share(number), ^uint64(0)) })
	memory := share(0)
	done := host(drive, func(rounds uint64) { loop(memory, rounds) }, func() uint64 { return yields })
	return expect(yields >= done, "every yield came back")
}

// allocateGoroutines has all the goroutines alive at once, so that no later round needs to allocate one.
func allocateGoroutines(s sizes) {
	var ended atomic.Uint64
	gate := make(chan uint64)
	startOthers(s, func(uint64) {
		<-gate
		ended.Add(1)
	})
	for number := uint64(1); number < s.goroutines; number++ {
		gate <- number
	}
	for ended.Load()+1 < s.goroutines {
		runtime.Gosched()
	}
}

// Each goroutine takes its number from a counter, because a go statement with an argument would allocate.
func spawn(s sizes, drive driver) error {
	allocateGoroutines(s)
	var unfinished atomic.Uint64
	finished, share := make(chan uint64), workingSets(s)
	takeTurn := func() {
		number := unfinished.Add(^uint64(0)) + 1
		if s.workingSet != 0 {
			touch(share(number))
		}
		if number == 1 {
			finished <- number
		}
	}
	switches, memory := uint64(0), share(0)
	host(drive, func(rounds uint64) {
		for ; rounds > 0; rounds-- {
			memory.use()
			unfinished.Store(s.goroutines - 1)
			for number := uint64(1); number < s.goroutines; number++ {
				go takeTurn()
			}
			<-finished
			switches += s.goroutines
		}
	}, func() uint64 { return switches })
	return expect(unfinished.Load() == 0, "every goroutine ran")
}

func quickSyscall(_ sizes, drive driver) error {
	answered := uint64(0)
	done := host(drive, func(rounds uint64) {
		for ; rounds > 0; rounds-- {
			if _, _, errno := syscall.Syscall(syscall.SYS_GETPPID, 0, 0, 0); errno == 0 {
				answered++
			}
		}
	}, func() uint64 { return answered })
	return expect(answered == done, "every call succeeded")
}

// A stackWatch lives on a stack, and so sees its own address change each time that the stack is copied.
type stackWatch struct {
	address uintptr
	moves   uint64
}

// descend returns depth, having counted it through one frame for each level.
//
//go:noinline
func descend(depth uint64, watch *stackWatch) uint64 {
	if address := uintptr(unsafe.Pointer(watch)); address != watch.address {
		watch.address = address
		watch.moves++
	}
	if depth == 0 {
		return 0
	}
	var frame [64]uint64
	frame[depth%64] = 1
	return descend(depth-1, watch) + frame[depth%64]
}

// A round's switches are the goroutine's start and exit, and each growth of its stack.
func stackGrowth(_ sizes, drive driver) error {
	const depth = 80
	depths := make(chan uint64)
	switches, levels := uint64(0), uint64(0)
	grow := func() {
		var watch stackWatch
		watch.address = uintptr(unsafe.Pointer(&watch))
		reached := descend(depth, &watch)
		switches += watch.moves + 2
		depths <- reached
	}
	done := host(drive, func(rounds uint64) {
		for ; rounds > 0; rounds-- {
			go grow()
			levels += <-depths
		}
	}, func() uint64 { return switches })
	return expect(levels == done*depth, "every frame survived")
}
