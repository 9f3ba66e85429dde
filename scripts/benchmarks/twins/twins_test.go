// Ordinary benchmarks of the loops of three scenarios. An iteration is two switches.
package twins

import (
	"os"
	"runtime"
	"testing"
)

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
}

func BenchmarkLockedThread(b *testing.B) {
	ping, pong := make(chan int), make(chan int)
	defer close(ping)
	go func() {
		runtime.LockOSThread()
		for value := range ping {
			pong <- value
		}
	}()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for value := 0; value < b.N; value++ {
		ping <- value
		<-pong
	}
}
