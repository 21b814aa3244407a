//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"time"

	"mcpe2e/engine/result"
)

// loaded is a finished run of load.star.
type loaded struct {
	spent
	*result.Load
}

func (l loaded) microsACall() float64 { return float64(l.cpu.Microseconds()) / float64(l.Count) }

// loadCommand lets later variables replace the usual ones.
func (b *bench) loadCommand(program string, variables ...string) []string {
	usual := []string{"target=" + b.stub.plain + "/json", "ca=" + b.stub.certificate, "users=" + users, "duration=" + b.duration.String()}
	return script(program, "load.star", append(usual, variables...)...)
}

func (b *bench) load(cores string, variables ...string) loaded {
	took := run(cores, nil, append(b.loadCommand(ours, variables...), "--json", "-")...)
	var document result.Run
	check(json.Unmarshal(took.output, &document))
	return loaded{took, document.Tests[0].Loads[0]}
}

func (b *bench) manyUsers() {
	const name, count = "10,000 users at one call a second: ", 10_000
	l := b.load(clientCore, fmt.Sprint("users=", count), "think=1s", "ramp=10s", "duration=20s")
	b.judge(name+"rate", fmt.Sprintf("%.0f/s", l.RPS), fmt.Sprintf("at least %.0f/s", 0.98*count), l.RPS >= 0.98*count)
	b.atMost(name+"memory", "%.0f MB", l.peakMB, 350)
}

// crowd lasts for two rounds of calls, so that every user has worked and paused.
func (b *bench) crowd() {
	l := b.load(clientCore, "target="+b.stub.plain+"/listening", "users=100000", "think=20s", "sessions=1000", "duration=40s")
	b.atMost(fmt.Sprintf("100,000 users on 1,000 sessions (%.0f calls/s): memory", l.RPS), "%.0f MB", l.peakMB, 600)
}

func (b *bench) longRun() {
	short, long := b.load(clientCore, "duration=3s"), b.load(clientCore, "duration=30s")
	b.atMost(fmt.Sprintf("memory of a 30 s load against a 3 s one (%.0f MB)", short.peakMB), "%.2f×", long.peakMB/short.peakMB, 1.1)
}

var shareShown = regexp.MustCompile(`accounting for \S+, ([\d.]+)% of`)

// twoCores loads a stdio server, where all users share one connection, and an HTTP one.
func (b *bench) twoCores() {
	const contended = `sync\.\(\*(RW)?Mutex\)\.((un)?lockSlow|rUnlockSlow)|sync\.runtime_Semacquire(RW)?Mutex`
	for _, server := range [][2]string{{"HTTP", "target=" + b.stub.plain + "/json"}, {"stdio", targetOf(b.stub.command)}} {
		profile := built(server[0] + ".prof")
		run(bothCores, []string{"MCPE2E_CPU_PROFILE=" + profile}, b.loadCommand("mcpe2e-profiled", server[1], "duration=4s")...)
		top := must(exec.Command("go", "tool", "pprof", "-top", "-nodefraction=0", "-focus", contended, profile).Output())
		share := shareShown.FindSubmatch(top)
		if share == nil {
			log.Fatalf("pprof gave no share:\n%s", top)
		}
		scaling := b.load(bothCores, server[1]).microsACall() / b.load(clientCore, server[1]).microsACall()
		b.atMost(fmt.Sprintf("%s on two cores (%.2f× the CPU a call of one): CPU in contended locks", server[0], scaling),
			"%.1f%%", must(strconv.ParseFloat(string(share[1]), 64)), 5)
	}
}

func (b *bench) knownDelay() {
	l := b.load(clientCore, "tool=slow", "users=16", "ramp=1s", "duration=4s")
	response := must(http.Get(b.stub.plain + "/delays")) //nolint:bodyclose // The next line does.
	defer response.Body.Close()
	var delays []time.Duration
	check(json.NewDecoder(response.Body).Decode(&delays))
	slices.Sort(delays)
	b.judge("calls counted against the server's count", fmt.Sprint(l.Count), fmt.Sprint(len(delays)), int(l.Count) == len(delays))
	for i, got := range []float64{*l.P50Ms, *l.P99Ms} {
		percent := []int{50, 99}[i]
		want := result.Ms(delays[(len(delays)*percent+99)/100-1])
		b.judge(fmt.Sprintf("p%d of a known delay", percent), fmt.Sprintf("%.2f ms", got),
			fmt.Sprintf("the server's %.2f ms, within 2%% + 1 ms", want), math.Abs(got-want) <= 0.02*want+1)
	}
}
