//go:build !stamped

package main

// What stands in for stamped.go in the worker whose runtime is unchanged. None of it is called.

const stamped = false

func stampTouch()        {}
func stampOutside()      {}
func timeSpans(workload) {}
