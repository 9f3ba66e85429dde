//go:build cgo

package twins

import "testing"

func BenchmarkCgo(b *testing.B) {
	for i := 0; i < b.N; i++ {
		callC()
	}
}
