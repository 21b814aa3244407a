package main

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"mcpe2e/engine/mcp/wire/wiretest"
	"mcpe2e/engine/result"
)

// countingServer keeps its own account of a load.
type countingServer struct {
	calls, opened, closed, listings atomic.Int64
}

// handler lets answer deal with the nth call, from 1.
func (s *countingServer) handler(answer func(n int64, m *wiretest.Message)) http.Handler {
	return wiretest.Behaviour{On: map[string]func(*wiretest.Message){
		"initialize": func(m *wiretest.Message) {
			m.W.Header().Set("Mcp-Session-Id", strconv.FormatInt(s.opened.Add(1), 10))
			m.Answer()
		},
		"tools/list": func(m *wiretest.Message) {
			s.listings.Add(1)
			m.Answer()
		},
		"tools/call":      func(m *wiretest.Message) { answer(s.calls.Add(1), m) },
		http.MethodDelete: func(*wiretest.Message) { s.closed.Add(1) },
	}}.Handler()
}

func answerRightly(_ int64, m *wiretest.Message) { m.Answer() }

func answerWith(m *wiretest.Message, text string) {
	m.Finish(m.Envelope(fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, text)))
}

// loadAt runs one statement, which may use hi and the profiles, and wants a failure of this kind or else a pass.
func loadAt(t *testing.T, url, statement string, want result.Kind) (*result.Test, *result.Load) {
	t.Helper()
	test := runLoadScript(t, fmt.Sprintf("load('@std/profiles.star', 'isolation')\ndefaults(server = mcp.server(%q))%sdef test_it():\n    %s\n", url, sayHi, statement))["test_it"]
	if test == nil || len(test.Loads) != 1 || (test.Error == nil) != (want == "") || test.Error != nil && test.Error.Kind != want {
		t.Fatalf("want one load and kind %q, got %s", want, verdictText(test))
	}
	if l := test.Loads[0]; l.MinMs != nil && !slices.IsSorted([]float64{*l.MinMs, *l.P50Ms, *l.P90Ms, *l.P95Ms, *l.P99Ms, *l.MaxMs}) {
		t.Errorf("the percentiles are out of order: %v %v %v %v", *l.MinMs, *l.P50Ms, *l.P99Ms, *l.MaxMs)
	}
	return test, test.Loads[0]
}

func (s *countingServer) load(t *testing.T, answer func(int64, *wiretest.Message), statement string, want result.Kind) (*result.Test, *result.Load) {
	t.Helper()
	return loadAt(t, wiretest.Serve(t, s.handler(answer)).URL, statement, want)
}

func sameCount(t *testing.T, what string, got, want int64) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %d, want %d", what, got, want)
	}
}

func TestCountsAndSessionsEqualTheServers(t *testing.T) {
	t.Parallel()
	for shape, sessions := range map[string]struct{ least, most int64 }{
		`iterations = 40, sessions = "per_iteration"`: {40, 40},
		`iterations = 40, sessions = "shared"`:        {1, 1},
		`iterations = 40, sessions = 3`:               {3, 3},
		`duration = "700ms", think = "5ms"`:           {2, 4},
		`iterations = 40, rate = 200`:                 {1, 4},
		`ramp = [(0.3, 4), (0.3, 0), (0.3, 4)]`:       {2, 8},
	} {
		t.Run(shape, func(t *testing.T) {
			t.Parallel()
			var server countingServer
			_, l := server.load(t, answerRightly, "load(mix = hi, vus = 4, "+shape+")", "")
			var inSeries int64
			for _, point := range l.Series {
				inSeries += point.Calls
			}
			for what, count := range map[string]int64{"calls": l.Count, "iterations": l.Iterations, "the tool": l.Tools["echo"].Count, "the series": inSeries} {
				sameCount(t, what, count, server.calls.Load())
			}
			opened := server.opened.Load()
			if opened < sessions.least || opened > sessions.most {
				t.Errorf("%d sessions were opened, want %+v", opened, sessions)
			}
			sameCount(t, "connects", l.Connects.Count, opened)
			sameCount(t, "sessions closed", server.closed.Load(), opened)
			sameCount(t, "listings", server.listings.Load(), 1)
		})
	}
}

// A busy machine can stretch any time, but a call lasts no less than the server took over it, and no
// more than the script saw pass around it.
func TestPercentilesLieBetweenTheServersAndTheScripts(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var inside, outside []float64
	test, l := new(countingServer).load(t, func(n int64, m *wiretest.Message) {
		start := time.Now()
		time.Sleep(time.Duration(n%10) * 5 * time.Millisecond)
		mu.Lock()
		defer mu.Unlock()
		inside = append(inside, result.Ms(time.Since(start)))
		m.Answer()
	}, `def timed(client):
        start = time.now()
        hi(client)
        print((time.now() - start).nanoseconds / 1e6)
    load(mix = timed, vus = 5, iterations = 100)`, "")
	for _, line := range test.Output {
		outside = append(outside, gjson.Parse(line).Float())
	}
	slices.Sort(inside)
	slices.Sort(outside)
	for rank, got := range map[int]float64{1: *l.MinMs, 50: *l.P50Ms, 99: *l.P99Ms, 100: *l.MaxMs} {
		if least, most := inside[rank-1]-0.002, outside[rank-1]*1.001+0.002; got < least || got > most {
			t.Errorf("rank %d of 100 is %v ms, want %v to %v", rank, got, least, most)
		}
	}
}

func TestAFreezeShowsInP75AtAFixedRate(t *testing.T) {
	t.Parallel()
	// Of 100 starts in 2 s, the 11th freezes for 1 s, so 26 of them wait for 500 ms or more.
	_, l := new(countingServer).load(t, func(n int64, m *wiretest.Message) {
		if n == 11 {
			time.Sleep(time.Second)
		}
		m.Answer()
	}, `assert.ge(load(mix = hi, vus = 1, rate = 50, iterations = 100).percentile(75), 490)`, "")
	if l.Sizing.Enough || l.Sizing.VUsNeeded < 2 {
		t.Errorf("sizing is %+v, want more users", l.Sizing)
	}
}

func TestErrorsInsideHTTP200AreCountedByKind(t *testing.T) {
	t.Parallel()
	_, l := new(countingServer).load(t, func(n int64, m *wiretest.Message) {
		switch n % 10 {
		case 1, 2, 3:
			m.Finish(m.Envelope(`"error":{"code":-32603,"message":"database down"}`))
		case 4, 5:
			m.Finish(m.Envelope(`"result":{"content":[],"isError":true}`))
		case 6:
			answerWith(m, "bye")
		default:
			m.Answer()
		}
	}, `load(mix = hi, vus = 4, iterations = 100)`, result.KindRPCError)
	for kind, want := range map[result.Kind]int64{result.KindRPCError: 30, result.KindToolError: 20, result.KindAssertion: 10} {
		sameCount(t, string(kind), l.ErrorsByKind[kind], want)
	}
	sameCount(t, "failed iterations", l.Errors, 60)
	sameCount(t, "failed calls", l.CallErrors, 50)
}

func TestCallsRecoverWhenAServerReturns(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var before, after countingServer
	first, second := new(http.Server), &http.Server{Addr: listener.Addr().String(), Handler: after.handler(answerRightly)}
	first.Handler = before.handler(func(n int64, m *wiretest.Message) {
		if n == 20 {
			_ = first.Close()
			time.AfterFunc(500*time.Millisecond, func() { _ = second.ListenAndServe() })
		}
		m.Answer()
	})
	go func() { _ = first.Serve(listener) }()
	defer second.Close()
	// Users that did not hold back would spend all their iterations on the closed port.
	_, l := loadAt(t, "http://"+second.Addr, `load(mix = hi, vus = 4, iterations = 400)`, result.KindConnect)
	if l.Errors > 100 || after.calls.Load() < 250 {
		t.Errorf("%d iterations failed, and %d calls came after the outage", l.Errors, after.calls.Load())
	}
}

func TestCapacityFindsWhereAServerRefuses(t *testing.T) {
	t.Parallel()
	// Each probe opens a session, on which the server takes 30 calls: 150 a second, for 200 ms.
	var server countingServer
	var perProbe [1024]atomic.Int64
	_, l := server.load(t, func(_ int64, m *wiretest.Message) {
		if perProbe[server.opened.Load()].Add(1) > 30 {
			m.Respond(http.StatusServiceUnavailable, "text/plain", "overloaded")
			return
		}
		m.Answer()
	}, `capacity(mix = hi, vus = 1, thresholds = ["errors == 0", "dropped <= 100%"], min_rate = 100, max_rate = 400, precision = 0.2, duration = "200ms")`, "")
	found := l.Capacity
	if len(found.Probes) < 2 || found.Rate < 100 || l.Count > 30 {
		t.Fatalf("found %+v with %d calls", found, l.Count)
	}
	// The checks for recovery have sessions too, of one call each.
	var refused, failed int
	for i := range perProbe {
		if perProbe[i].Load() > 30 {
			refused++
		}
	}
	for _, probe := range found.Probes {
		if !probe.Passed {
			failed++
		}
		if probe.Passed != (probe.ErrorRate == 0) {
			t.Errorf("got probe %+v", probe)
		}
	}
	if failed != refused {
		t.Errorf("%d probes failed, and the server refused calls in %d", failed, refused)
	}
}

func TestIsolationCatchesAnswersThatGoAstray(t *testing.T) {
	t.Parallel()
	for want, mixUp := range map[string]func(own, last string) string{
		"":                          func(own, _ string) string { return "you said " + own },
		"what other users sent":     func(own, last string) string { return own + " " + last },
		"lacks what this call sent": func(string, string) string { return "cached" },
	} {
		var mu sync.Mutex
		var last string
		answer := func(_ int64, m *wiretest.Message) {
			time.Sleep(10 * time.Millisecond) // No one user can take every iteration.
			mu.Lock()
			defer mu.Unlock()
			own := gjson.GetBytes(m.Params, "arguments.text").Str
			answerWith(m, mixUp(own, last))
			last = own
		}
		kind := result.KindAssertion
		if want == "" {
			kind = ""
		}
		test, _ := new(countingServer).load(t, answer, `isolation("echo", "text", vus = 12, iterations = 120)`, kind)
		if want != "" && (!strings.Contains(test.Error.Message, want) || test.Error.File != "a_test.star") {
			t.Errorf("got %s: %s, want %q", test.Error.Position, test.Error.Message, want)
		}
	}
}
