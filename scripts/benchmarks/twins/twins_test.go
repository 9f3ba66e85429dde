//go:build go1.22

// Ordinary benchmarks of the loops of some scenarios.
package twins

import (
	"os"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	_ "unsafe" // for go:linkname
)

func unitsAnIteration(b *testing.B, units int) {
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*units), "ns/unit")
}

func BenchmarkNetpoll(b *testing.B) {
	pingReader, pingWriter, _ := os.Pipe()
	pongReader, pongWriter, _ := os.Pipe()
	defer pingWriter.Close()
	go func() {
		message := make([]byte, 16)
		for {
			if _, err := pingReader.Read(message); err != nil {
				return
			}
			pongWriter.Write(message)
		}
	}()
	message := make([]byte, 16)
	for i := 0; i < b.N; i++ {
		pingWriter.Write(message)
		if _, err := pongReader.Read(message); err != nil {
			b.Fatal(err)
		}
	}
	unitsAnIteration(b, 2)
}

// It is set while the collector marks. Between collections, runtime.GC yields for each span that it sweeps, and
// would wait a time slice behind the pair each time.
//
//go:linkname writeBarrier runtime.writeBarrier
var writeBarrier uint32

// Each of the two goroutines calls prepare first.
func pingPong(b *testing.B, prepare func(), whileMarking bool) {
	ping, pong := make(chan int), make(chan int)
	defer close(ping)
	go func() {
		prepare()
		for value := range ping {
			pong <- value
		}
	}()
	prepare()
	for value := 0; value < b.N; value++ {
		for whileMarking && writeBarrier == 0 {
			runtime.Gosched()
		}
		ping <- value
		<-pong
	}
	unitsAnIteration(b, 2)
}

func BenchmarkLockedThread(b *testing.B) {
	defer runtime.UnlockOSThread()
	pingPong(b, runtime.LockOSThread, false)
}

func BenchmarkPingPongWhileMarking(b *testing.B) {
	heap := make([]*byte, 1<<20)
	for index := range heap {
		heap[index] = new(byte)
	}
	var over atomic.Bool
	defer over.Store(true)
	go func() {
		for !over.Load() {
			runtime.GC()
		}
		runtime.KeepAlive(heap)
	}()
	b.ResetTimer()
	pingPong(b, func() {}, true)
}

func BenchmarkGlobalQueue(b *testing.B) {
	const others = 299
	wake := make(chan int)
	defer close(wake)
	var round sync.WaitGroup
	for i := 0; i < others; i++ {
		go func() {
			for range wake {
				round.Done()
			}
		}()
	}
	for i := 0; i < b.N; i++ {
		round.Add(others)
		for other := 0; other < others; other++ {
			wake <- other
		}
		round.Wait()
	}
	unitsAnIteration(b, others+1)
}

// A read that finds its message already there is no hand-off.
func BenchmarkHandoff(b *testing.B) {
	var pipe [2]int
	syscall.Pipe(pipe[:])
	var reading atomic.Bool
	var handoffs atomic.Int64
	requests := make(chan []byte)
	defer close(requests)
	go func() {
		for message := range requests {
			if reading.Load() {
				handoffs.Add(1)
			}
			syscall.Write(pipe[1], message)
		}
	}()
	message := []byte{1}
	for i := 0; i < b.N; i++ {
		requests <- message
		reading.Store(true)
		syscall.Read(pipe[0], message)
		reading.Store(false)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(handoffs.Load()), "ns/unit")
}

func waitBehindHog(b *testing.B, calls bool) {
	var hogging atomic.Bool
	finished := make(chan bool)
	for i := 0; i < b.N; i++ {
		go func() {
			hogging.Store(true)
			for end := nanotime() + 50e6; hogging.Load() && nanotime() < end; {
				for step := 0; step < 20000; step++ {
				}
				if calls {
					_ = time.Now().String()
				}
			}
			finished <- true
		}()
		for !hogging.Load() {
			runtime.Gosched()
		}
		hogging.Store(false)
		<-finished
	}
}

// time.Now has a stack check, and this has none.
//
//go:linkname nanotime runtime.nanotime
func nanotime() int64

func BenchmarkHogWithCalls(b *testing.B)    { waitBehindHog(b, true) }
func BenchmarkHogWithoutCalls(b *testing.B) { waitBehindHog(b, false) }

// The median of the runtime's own histogram of the time to stop, interpolated in a bucket that is up to 25% wide.
func BenchmarkStopTheWorld(b *testing.B) {
	var over atomic.Bool
	defer over.Store(true)
	go func() {
		for !over.Load() {
			time.Now()
		}
	}()
	read := func() *metrics.Float64Histogram {
		sample := []metrics.Sample{{Name: "/sched/pauses/stopping/other:seconds"}}
		metrics.Read(sample)
		return sample[0].Value.Float64Histogram()
	}
	before := read()
	var statistics runtime.MemStats
	for i := 0; i < b.N; i++ {
		for start := time.Now(); time.Since(start) < 200*time.Microsecond; {
		}
		runtime.ReadMemStats(&statistics)
	}
	after, left := read(), float64(b.N)/2
	for bucket := range after.Counts {
		count := float64(after.Counts[bucket] - before.Counts[bucket])
		if count >= left {
			low, high := after.Buckets[bucket], after.Buckets[bucket+1]
			b.ReportMetric(1e9*(low+(high-low)*left/count), "ns/unit")
			return
		}
		left -= count
	}
}
