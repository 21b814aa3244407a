//go:build unix

package cluster

import (
	"context"
	"math/rand/v2"
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"

	"mcpe2e/engine/load"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/proc"
)

const (
	simulatedWorkers = 200
	urlVariable      = "SIMULATED_WORKERS_URL"
)

// simulatedUser records 50 calls an iteration to five tools, with times spread as a real server's are.
type simulatedUser struct{}

var simulatedTools = []string{"search", "get", "add", "pay", "track"}

func (simulatedUser) Close() {}

func (simulatedUser) Iterate(it *load.Iteration) *result.Failure {
	for call := range 50 {
		it.Call(load.Call{Tool: simulatedTools[call%len(simulatedTools)], Took: time.Duration(rand.ExpFloat64() * float64(40*time.Millisecond))})
	}
	return nil
}

// BenchmarkSimulatedWorkers is the other process of BenchmarkCoordinator, so that its CPU is not counted.
func BenchmarkSimulatedWorkers(b *testing.B) {
	url := os.Getenv(urlVariable)
	if url == "" {
		b.Skip("BenchmarkCoordinator runs it")
	}
	for i := range simulatedWorkers {
		serveWorkers(b, url, Worker{Name: strconv.Itoa(i), Version: "v1", Run: func(ctx context.Context, task Task, start <-chan struct{}, report func(Report)) End {
			report(Report{Ready: true})
			<-start
			load.Run(ctx, task.Plan, load.Hooks{
				NewUser: func(context.Context, int) load.User { return simulatedUser{} },
				Send:    func(interval *load.Interval) { report(Report{Interval: interval}) },
			})
			return End{}
		}})
	}
	time.Sleep(2 * time.Minute)
}

func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkCoordinator measures a coordinator, with its embedded NATS server, while 200 workers
// each report 500 calls a second.
func BenchmarkCoordinator(b *testing.B) {
	url, fleet := embed(b, simulatedWorkers)
	workers, err := proc.Start(proc.Spec{Command: os.Args[0], Args: []string{"-test.run=^$", "-test.bench=SimulatedWorkers"}, Env: proc.Environ(true, map[string]string{urlVariable: url}), Stdout: os.Stderr})
	if err != nil {
		b.Fatal(err)
	}
	defer workers.Stop()
	plan, err := load.Plan{Groups: []load.Group{{Name: "g", Weight: 1}}, Rate: 10 * simulatedWorkers, VUs: 10 * simulatedWorkers, Duration: 20 * time.Second}.Resolve(load.Limits{})
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		var first time.Time
		var firstCPU, firstEnd, behind time.Duration
		report := load.Run(b.Context(), plan, load.Hooks{Fleet: fleet, Progress: func(progress result.LoadProgress) {
			end := time.Duration(progress.Interval.EndMs * float64(time.Millisecond))
			if first.IsZero() {
				first, firstCPU, firstEnd = time.Now(), ownCPU(), end
			}
			behind = max(behind, time.Since(first)-(end-firstEnd))
		}}).Report
		if report.Stopped != "" || report.Count != 50*report.Iterations || len(report.Workers) != simulatedWorkers {
			b.Fatalf("stopped %q, %d calls in %d iterations on %d workers", report.Stopped, report.Count, report.Iterations, len(report.Workers))
		}
		b.ReportMetric(float64(ownCPU()-firstCPU)/float64(time.Since(first)), "cores")
		b.ReportMetric(behind.Seconds(), "s-behind")
		b.ReportMetric(report.RPS, "calls/s")
	}
}
