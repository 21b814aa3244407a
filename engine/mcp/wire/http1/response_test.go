package http1

import (
	"testing"
	"time"
)

func TestIdleLimitStopsShortOfTheServersTimeout(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"timeout=5":            4 * time.Second,
		"timeout=72, max=1000": 71 * time.Second,
		`max=5, Timeout = "2"`: time.Second,
		"timeout=1":            500 * time.Millisecond,
		"timeout=0":            0,
		"timeout=soon":         defaultIdleLimit,
		"max=100":              defaultIdleLimit,
	} {
		if got := idleLimit([]byte(header)); got != want {
			t.Errorf("idleLimit(%q) = %v, want %v", header, got, want)
		}
	}
}
