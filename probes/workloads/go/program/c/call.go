// Package c is apart from the worker because a package cannot have both cgo and Go assembly.
package c

// static void nothing(void) {}
import "C"

func Nothing() { C.nothing() }
