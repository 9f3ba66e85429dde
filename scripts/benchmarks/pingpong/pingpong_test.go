// Package pingpong is chan-pingpong as it would be written for go test -bench.
package pingpong

import "testing"

func BenchmarkPingPong(b *testing.B) {
	there, back := make(chan int), make(chan int)
	go func() {
		for token := range there {
			back <- token + 1
		}
	}()
	for token := 0; token < b.N; token = <-back {
		there <- token + 1
	}
	close(there)
}
