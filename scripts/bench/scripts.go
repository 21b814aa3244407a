//go:build linux

package main

import (
	"fmt"
	"os"

	"mcpe2e/engine/result"
)

func (b *bench) oneCall() {
	var times []float64
	for range 5 * b.rounds {
		times = append(times, result.Ms(run(bothCores, nil, script(ours, "one_call.star")...).wall))
	}
	b.atMost("a script of one call to the demo server", "%.0f ms", median(times), 70)
}

func (b *bench) manyCases() {
	fewSeconds, fewMB := b.cases(10_000)
	manySeconds, manyMB := b.cases(100_000)
	b.atMost("10,000 CSV cases over stdio: time", "%.2f s", fewSeconds, 3)
	b.atMost("10,000 CSV cases over stdio: memory", "%.0f MB", fewMB, 200)
	b.atMost(fmt.Sprintf("100,000 cases (%.0f MB): time against 10,000", manyMB), "%.1f×", manySeconds/fewSeconds, 12)
}

func (b *bench) cases(count int) (seconds, peakMB float64) {
	rows, file := []byte("message\n"), built("cases.csv")
	for i := range count {
		rows = fmt.Appendf(rows, "case %d\n", i)
	}
	check(os.WriteFile(file, rows, 0o600))
	var times []float64
	for range b.rounds {
		took := run(bothCores, nil, script(ours, "cases.star", "cases="+file, targetOf(b.stub.command))...)
		times, peakMB = append(times, took.wall.Seconds()), max(peakMB, took.peakMB)
	}
	return median(times), peakMB
}
