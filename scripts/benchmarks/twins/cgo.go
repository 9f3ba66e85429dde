package twins

// static void nothing(void) {}
import "C"

func callC() { C.nothing() }
