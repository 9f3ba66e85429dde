//go:build go1.23

package twins

import (
	"iter"
	"testing"
)

func BenchmarkCoro(b *testing.B) {
	next, stop := iter.Pull(func(yield func(int) bool) {
		for value := 0; yield(value); value++ {
		}
	})
	defer stop()
	for range b.N {
		next()
	}
	unitsAnIteration(b, 2)
}
