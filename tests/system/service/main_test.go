package main

import (
	"fmt"
	"os"
	"testing"
)

// Every iteration, also those of the rounds that Go does not report.
var iterations int

func BenchmarkCompute(b *testing.B) {
	for i := 0; i < b.N; i++ {
		compute(200)
	}
	iterations += b.N
}

func BenchmarkAgain(b *testing.B) { BenchmarkCompute(b) }

func TestMain(m *testing.M) {
	code := m.Run()
	fmt.Println("iterations", iterations)
	os.Exit(code)
}
