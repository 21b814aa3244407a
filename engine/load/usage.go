package load

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"mcpe2e/engine/result"
)

// fewestReadings is how many readings of memory a slope needs.
const fewestReadings = 3

// usageTotals sums up what the server's processes took. All but the peak covers the hold alone.
type usageTotals struct {
	known      bool
	peakMemory int64

	cpu, elapsed time.Duration
	calls        int64
	latestMemory int64
	memory       fittedLine
}

func (u *usageTotals) add(s *snapshot, server usage, hold span) {
	if !server.known {
		return
	}
	u.known, u.peakMemory = true, max(u.peakMemory, server.memory)
	if (s.from+s.to)/2 < hold.from || s.from >= hold.to {
		return
	}
	u.cpu, u.elapsed, u.calls = u.cpu+server.cpu, u.elapsed+s.to-s.from, u.calls+s.traffic.calls
	// Users that have finished close their sessions, and a server that has exited would hide a leak. So an
	// interval has the greater of the readings at its two ends, and counts for as much as it made calls.
	u.memory.add(float64(u.calls), float64(max(u.latestMemory, server.memory)), float64(s.traffic.calls))
	u.latestMemory = server.memory
}

// figures returns nil where the server was never measured.
func (u *usageTotals) figures() *result.ServerFigures {
	if !u.known {
		return nil
	}
	figures := &result.ServerFigures{PeakMemoryBytes: u.peakMemory}
	if u.elapsed > 0 {
		figures.CPUPercent = new(100 * u.cpu.Seconds() / u.elapsed.Seconds())
	}
	if u.calls > 0 {
		figures.CPUPerCallMs = new(milliseconds(u.cpu) / float64(u.calls))
	}
	if u.memory.points >= fewestReadings && u.memory.spreadX > 0 {
		slope := u.memory.spreadXY / u.memory.spreadX
		figures.MemoryPerCallBytes, figures.MemoryGrowthBytes = new(slope), new(slope*float64(u.calls))
	}
	return figures
}

// fittedLine is a weighted least-squares fit, kept by Welford's method so that large values lose no precision.
type fittedLine struct {
	points, weight, meanX, meanY, spreadX, spreadXY float64
}

func (l *fittedLine) add(x, y, weight float64) {
	if weight == 0 {
		return
	}
	l.points, l.weight = l.points+1, l.weight+weight
	dx := x - l.meanX
	l.meanX += dx * weight / l.weight
	l.meanY += (y - l.meanY) * weight / l.weight
	l.spreadX += weight * dx * (x - l.meanX)
	l.spreadXY += weight * dx * (y - l.meanY)
}

// measure returns the value that a rule on the server concerns, or nil.
func (u *usageTotals) measure(of metric) *float64 {
	figures := u.figures()
	if figures == nil {
		return nil
	}
	return map[metric]*float64{
		metricMemory: new(float64(figures.PeakMemoryBytes)), metricMemoryGrowth: figures.MemoryGrowthBytes, metricMemoryPerCall: figures.MemoryPerCallBytes,
		metricCPU: figures.CPUPercent, metricCPUPerCall: figures.CPUPerCallMs,
	}[of]
}

// whyUnmeasured is the hint for a rule on the server that has no samples.
func (u *usageTotals) whyUnmeasured() string {
	if u.known {
		return "the load ran at its full level too briefly, or made no calls then; measuring growth needs four readings, which are a second apart in a load of 10s or more"
	}
	return "the server's memory and CPU are known only on Linux, for a stdio server or one that the script started with spawn()"
}

func (r Rule) isOnMemory() bool { return strings.HasPrefix(string(r.metric), string(metricMemory)) }

func (r Rule) isOnServer() bool {
	return r.isOnMemory() || r.metric == metricCPU || r.metric == metricCPUPerCall
}

func (r *Rule) parseSize(value string) (problem, hint string) {
	size, err := humanize.ParseBytes(value)
	if err != nil || !strings.HasSuffix(value, "b") {
		return "want a size with its unit", fmt.Sprintf(`write it like "%s %s 200MB", "1.5GiB", "2kB" or "100B"`, r.metric, r.operator)
	}
	r.bound = float64(size)
	return "", ""
}

// formatSize writes bytes in decimal units. Growth may be negative.
func formatSize(bytes float64) string {
	value, prefix := humanize.ComputeSI(math.Round(bytes))
	return number(value) + prefix + "B"
}
