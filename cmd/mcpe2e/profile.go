//go:build profile

package main

import (
	"log"
	"os"
	"runtime/pprof"
	"time"
)

// A build with this tag, which the benchmarks make, writes a CPU profile of its first seconds.
func init() {
	const variable, length = "MCPE2E_CPU_PROFILE", 3 * time.Second
	path := os.Getenv(variable)
	if path == "" {
		return
	}
	_ = os.Unsetenv(variable) // Children would write over it.
	file, err := os.Create(path)
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		log.Fatal(err)
	}
	time.AfterFunc(length, pprof.StopCPUProfile)
}
