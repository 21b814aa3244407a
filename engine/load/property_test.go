package load

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"mcpe2e/engine/result"
)

func drawProfile(t *rapid.T) profile {
	stage := rapid.Custom(func(t *rapid.T) Stage {
		return Stage{time.Duration(rapid.IntRange(0, 3000).Draw(t, "ms")) * ms, float64(rapid.IntRange(0, 40).Draw(t, "target")), ""}
	})
	return Plan{Stages: rapid.SliceOfN(stage, 1, 5).Draw(t, "stages"), Duration: ms}.profile()
}

// upTo gives the level at a time, and the area before it, worked out forwards.
func (p profile) upTo(at time.Duration) (level, area float64) {
	for _, s := range p {
		if at >= s.from {
			part := segment{span{s.from, min(at, s.to)}, s.first, 0}
			part.last = s.first + (s.last-s.first)*part.seconds()/s.seconds()
			level, area = part.last, area+part.area()
		}
	}
	return level, area
}

func TestStartsFollowTheAreaUnderTheRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProfile(t)
		var previous time.Duration
		for n := range p.starts() {
			at := p.startOf(n)
			if _, area := p.upTo(at); at < previous || at >= p.length() || math.Abs(area-float64(n)) > 1e-6 {
				t.Fatalf("start %d is at %v, after %v, where the area is %v", n, at, previous, area)
			}
			previous = at
		}
		if _, area := p.upTo(p.length()); math.Abs(float64(p.starts())-area) >= 1 {
			t.Fatalf("%d starts for an area of %v", p.starts(), area)
		}
	})
}

func TestUsersAtWorkFollowTheLevel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProfile(t)
		at := time.Duration(rapid.Int64Range(0, int64(p.length()-1)).Draw(t, "at"))
		var working float64
		for vu := 1; vu <= 41; vu++ {
			if slices.ContainsFunc(p.shiftsOf(vu), func(s span) bool { return s.from <= at && at < s.to }) {
				working++
			}
		}
		if level, _ := p.upTo(at); working < level-1e-3 || working > level+1+1e-3 {
			t.Fatalf("%v users at a level of %v", working, level)
		}
	})
}

func TestTheMixIsCloseAfterAnyNumberOfTurns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var plan Plan
		for _, weight := range rapid.SliceOfN(rapid.Float64Range(0.01, 100), 1, 6).Draw(t, "weights") {
			plan.Groups = append(plan.Groups, Group{Weight: weight})
		}
		n, shares := rapid.Int64Range(0, mixRound).Draw(t, "turns"), plan.shares()
		for group, turns := range newMix(shares).turns(n) {
			if math.Abs(float64(turns)-shares[group]*float64(n)) > 1.5 {
				t.Fatalf("group %d got %d of %d turns for a share of %v", group, turns, n, shares[group])
			}
		}
	})
}

func timeUpTo(longest time.Duration) *rapid.Generator[time.Duration] {
	return rapid.Map(rapid.Int64Range(0, longest.Microseconds()), func(us int64) time.Duration { return time.Duration(us) * time.Microsecond })
}

func TestPercentilesAreOrderedAndNeverFlatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := slices.Sorted(slices.Values(rapid.SliceOfN(timeUpTo(2*longestTimed), 1, 300).Draw(t, "times")))
		var measured timing
		for _, d := range times {
			measured.add(d, 1, fineDigits)
		}
		previous := milliseconds(times[0])
		for _, p := range []int{1, 25, 50, 95, 99, 100} {
			got, exact := *measured.percentile(float64(p)), times[(p*len(times)+99)/100-1]
			tooHigh := exact < longestTimed-time.Minute && got > milliseconds(exact)*1.001
			if got < previous || got < milliseconds(exact) || tooHigh || got > milliseconds(times[len(times)-1]) {
				t.Fatalf("p%d is %vms after %vms, want %v", p, got, previous, exact)
			}
			previous = got
		}
		var counted int64
		for _, bucket := range measured.buckets() {
			counted += bucket.Count
		}
		if counted != int64(len(times)) {
			t.Fatalf("the buckets hold %d of %d samples", counted, len(times))
		}
	})
}

func TestMergedSnapshotsGiveTheFiguresOfOne(t *testing.T) {
	plan := Plan{Groups: []Group{{Name: "a", Weight: 1}, {Name: "b", Weight: 1}}, Duration: sec}
	rapid.Check(t, func(t *rapid.T) {
		whole, inParts := newJudge(plan), newJudge(plan)
		one, many := newRecorder(nil), newRecorder(nil)
		for range rapid.IntRange(0, 30).Draw(t, "samples") {
			s := sample{
				subject: subject(rapid.IntRange(0, int(anIteration)).Draw(t, "subject")),
				name:    rapid.SampledFrom([]string{"a", "b"}).Draw(t, "name"),
				kind:    rapid.SampledFrom([]result.Kind{"", result.KindTimeout, result.KindHTTP}).Draw(t, "kind"),
				took:    timeUpTo(3*ms).Draw(t, "took"), warmup: rapid.Bool().Draw(t, "warmup"), inHold: rapid.Bool().Draw(t, "inHold"),
			}
			one.shardOf(0).record(s)
			many.shardOf(rapid.IntRange(0, 3).Draw(t, "user")).record(s)
			if rapid.Bool().Draw(t, "tick") {
				inParts.total.merge(many.take())
			}
		}
		whole.total.merge(one.take())
		inParts.total.merge(many.take())
		whole.total.to, inParts.total.to = sec, sec
		if diff := cmp.Diff(whole.report(), inParts.report()); diff != "" {
			t.Fatal(diff)
		}
	})
}
