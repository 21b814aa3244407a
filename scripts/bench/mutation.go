//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"

	"mcpe2e/engine/result"
)

// mutationRate counts the time of the whole command, with the tests' first run and the demo server on the same core.
func (b *bench) mutationRate() {
	const wanted = 2000
	var rates []float64
	for range b.rounds {
		file, report := built("mutation.json"), result.Run{}
		took := run(clientCore, nil, append(script(ours, "mutation.star"), "--mutate", "--no-save", "--json", file)...)
		check(json.Unmarshal(must(os.ReadFile(file)), &report))
		rates = append(rates, float64(report.Mutation.Replays)/took.wall.Seconds())
	}
	b.judge("mutation on one core: changes a second", fmt.Sprintf("%.0f", median(rates)), fmt.Sprint("at least ", wanted), median(rates) >= wanted)
}
