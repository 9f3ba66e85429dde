// belowmcall PROGRAM PID reads `perf report -D`, and prints the share of that process's samples below runtime.mcall.
// It finds that function with Go's own debug/gosym, so it also works on a stripped program.
package main

import (
	"bufio"
	"debug/elf"
	"debug/gosym"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
)

func findMcall(path string) *gosym.Func {
	file, err := elf.Open(path)
	if err != nil {
		log.Fatal(err)
	}
	data, err := file.Section(".gopclntab").Data()
	if err != nil {
		log.Fatal(err)
	}
	// An external linker puts C code first, and then the table's header says where Go's begins.
	text := binary.LittleEndian.Uint64(data[24:])
	if module := file.Section(".go.module"); module != nil {
		// Since Go 1.26, the 23rd word of the module's record says that.
		record, err := module.Data()
		if err != nil {
			log.Fatal(err)
		}
		text = binary.LittleEndian.Uint64(record[8*22:])
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, text))
	if err != nil {
		log.Fatal(err)
	}
	return table.LookupFunc("runtime.mcall")
}

func main() {
	const userContext = 0xfffffffffffffe00
	mcall := findMcall(os.Args[1])
	samples, below, depth, wanted := 0, 0, 0, false
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		words := strings.Fields(lines.Text())
		if strings.Contains(lines.Text(), "PERF_RECORD_SAMPLE") {
			if wanted = strings.Contains(lines.Text(), "): "+os.Args[2]+"/"); wanted {
				samples++
			}
			depth = -1
		} else if wanted && len(words) == 3 && words[0] == "....." {
			pc, _ := strconv.ParseUint(words[2], 16, 64)
			if depth >= 0 || pc == userContext {
				depth++
			}
			if depth > 1 && pc > mcall.Entry && pc <= mcall.End {
				below++
				depth = -1
			}
		}
	}
	fmt.Printf("{\"samples\": %d, \"share\": %f}\n", samples, float64(below)/float64(samples))
}
