//go:build go1.23

package main

import "iter"

func init() { subjects["pull"] = pull }

func pull() int {
	next, stop := iter.Pull(func(yield func(int) bool) {
		for yield(0) {
		}
	})
	defer stop()
	for round := 0; round < batch; round++ {
		next()
	}
	return 0
}
