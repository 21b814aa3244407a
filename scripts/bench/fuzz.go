//go:build linux

package main

import (
	"fmt"
	"strconv"
)

// fuzzRate fuzzes a stateful server with writes allowed, so that every kind of probe is counted.
func (b *bench) fuzzRate() {
	const calls, wanted = 20_000, 2000
	var rates []float64
	for round := range b.rounds {
		took := run(bothCores, nil, built(ours), "fuzz", built("memos"), "--allow-writes", "--no-save", "--seed", strconv.Itoa(round),
			"--max-calls", strconv.Itoa(calls), "--max-time", "10m")
		rates = append(rates, calls/took.wall.Seconds())
	}
	b.judge("fuzzing over stdio: calls a second", fmt.Sprintf("%.0f", median(rates)), fmt.Sprint("at least ", wanted), median(rates) >= wanted)
}
