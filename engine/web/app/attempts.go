package app

import (
	"maps"
	"strings"
	"sync"
	"time"
)

// attemptWindow is how long a count lasts from its first attempt.
const attemptWindow = 15 * time.Minute

// The most attempts in a window. The tight limit is on an account from one address, so that a
// stranger cannot lock its owner out so easily.
const (
	failuresOfAccountAtAddress = 5
	failuresAtAddress          = 30
	failuresOfAccount          = 50
	strangerRefusals           = 200
)

type quota struct {
	key  string
	most int
}

type count struct {
	n     int
	until time.Time
}

// attempts counts by key. The zero value is ready.
type attempts struct {
	mu      sync.Mutex
	counts  map[string]count
	sweepAt time.Time
}

// take counts an attempt against every quota or, if one is spent, against none. Counting comes
// before trying, so that attempts made at once cannot pass the limit together.
func (t *attempts) take(now time.Time, quotas ...quota) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]count{}
	}
	if now.After(t.sweepAt) {
		maps.DeleteFunc(t.counts, func(_ string, c count) bool { return now.After(c.until) })
		t.sweepAt = now.Add(time.Second)
	}
	for _, q := range quotas {
		if t.counts[q.key].n >= q.most {
			return false
		}
	}
	for _, q := range quotas {
		c := t.counts[q.key]
		if c.n == 0 {
			c.until = now.Add(attemptWindow)
		}
		c.n++
		t.counts[q.key] = c
	}
	return true
}

// forget drops the counts whose keys start with a prefix.
func (t *attempts) forget(prefix string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.counts, func(key string, _ count) bool { return strings.HasPrefix(key, prefix) })
}

// refund takes back an attempt that succeeded.
func (t *attempts) refund(quotas ...quota) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, q := range quotas {
		if c := t.counts[q.key]; c.n > 0 {
			c.n--
			t.counts[q.key] = c
		}
	}
}
