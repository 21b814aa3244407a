package load

import (
	"math"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"mcpe2e/engine/result"
)

const (
	longestTimed = time.Hour
	// fineDigits serve figures that rules judge. coarseDigits take a seventh of the memory.
	fineDigits, coarseDigits = 3, 2
)

// timing is a distribution of durations. Its least, mean and greatest are exact.
// The zero value is empty, and takes no memory until it is used.
type timing struct {
	// histogram counts microseconds.
	histogram       *hdrhistogram.Histogram
	count           int64
	sum             float64
	least, greatest time.Duration
}

func (t *timing) prepare(digits int) {
	if t.histogram == nil {
		t.histogram = hdrhistogram.New(1, longestTimed.Microseconds(), digits)
	}
}

func (t *timing) widen(count int64, sum float64, least, greatest time.Duration) {
	if t.count == 0 {
		t.least, t.greatest = least, greatest
	}
	t.least, t.greatest = min(t.least, least), max(t.greatest, greatest)
	t.count += count
	t.sum += sum
}

// add records count samples of d.
func (t *timing) add(d time.Duration, count int64, digits int) {
	d = max(d, 0)
	t.prepare(digits)
	_ = t.histogram.RecordValues(min(d, longestTimed).Microseconds(), count) // It refuses only values out of range.
	t.widen(count, float64(d)*float64(count), d, d)
}

func (t *timing) merge(other *timing) {
	if other.count == 0 {
		return
	}
	t.prepare(int(other.histogram.SignificantFigures()))
	t.histogram.Merge(other.histogram)
	t.widen(other.count, other.sum, other.least, other.greatest)
}

// reset empties the timing, and keeps its memory.
func (t *timing) reset() {
	if t.count > 0 {
		t.histogram.Reset()
	}
	*t = timing{histogram: t.histogram}
}

// atRank gives the rank-th shortest sample, from 1, in milliseconds.
func (t *timing) atRank(rank int64) float64 {
	value := time.Duration(t.histogram.ValueAtPercentile(100*float64(rank)/float64(t.count))) * time.Microsecond
	if rank >= t.count || value >= longestTimed {
		value = t.greatest
	} else if rank <= 1 {
		value = t.least
	}
	return milliseconds(min(max(value, t.least), t.greatest))
}

// percentile gives the least time that p percent of the samples do not exceed, or nil with no samples.
// The rank is rounded up here, because the histogram's own rounding to nearest flatters small samples.
func (t *timing) percentile(p float64) *float64 {
	if t.count == 0 {
		return nil
	}
	const roundingError = 1e-12
	return new(t.atRank(int64(math.Ceil(p / 100 * float64(t.count) * (1 - roundingError)))))
}

func (t *timing) mean() time.Duration {
	return min(max(time.Duration(t.sum/float64(t.count)), t.least), t.greatest)
}

func (t *timing) times() result.Times {
	if t.count == 0 {
		return result.Times{}
	}
	return result.Times{
		MinMs: t.percentile(0), MeanMs: new(milliseconds(t.mean())), MaxMs: t.percentile(100),
		P50Ms: t.percentile(50), P90Ms: t.percentile(90), P95Ms: t.percentile(95), P99Ms: t.percentile(99),
	}
}

// bar counts the samples that the histogram cannot tell from a duration.
type bar struct {
	at    time.Duration
	count int64
}

// bars lists the histogram's counts that are not zero, shortest first.
func (t *timing) bars() []bar {
	if t.count == 0 {
		return nil
	}
	var bars []bar
	for _, b := range t.histogram.Distribution() {
		if b.Count > 0 {
			bars = append(bars, bar{min(max(time.Duration(b.To)*time.Microsecond, t.least), t.greatest), b.Count})
		}
	}
	return bars
}

// forPrometheus counts the samples by the bounds of Prometheus's buckets. It does not use bars,
// whose ends move as samples arrive: a bucket's count must never fall.
func (t *timing) forPrometheus() *result.Histogram {
	counted := &result.Histogram{Count: t.count, SumSeconds: t.sum / float64(time.Second)}
	if t.count == 0 {
		return counted
	}
	for _, b := range t.histogram.Distribution() {
		for i := len(counted.UpTo) - 1; b.Count > 0 && i >= 0 && float64(b.From)/1e6 <= result.HistogramBounds[i]; i-- {
			counted.UpTo[i] += b.Count
		}
	}
	return counted
}

// buckets spreads the samples over round bounds, ten to a power of ten, from the first in use to the last.
func (t *timing) buckets() []result.Bucket {
	steps := [...]time.Duration{10, 12, 15, 20, 25, 30, 40, 50, 60, 80}
	bound := func(i int) float64 {
		return milliseconds(steps[i%len(steps)] * time.Microsecond * time.Duration(math.Pow10(i/len(steps))))
	}
	buckets := []result.Bucket{}
	next := 0
	for _, b := range t.bars() {
		for len(buckets) == 0 && bound(next) < milliseconds(b.at) {
			next++
		}
		for len(buckets) == 0 || buckets[len(buckets)-1].UpToMs < milliseconds(b.at) {
			buckets = append(buckets, result.Bucket{UpToMs: bound(next)})
			next++
		}
		buckets[len(buckets)-1].Count += b.count
	}
	return buckets
}
