package httpclient

import (
	"net/http"
	"time"
)

// RetryAfter returns the pause that the value of a Retry-After header asks for, as seconds or as a date.
func RetryAfter(value string) (pause time.Duration, ok bool) {
	if pause, err := time.ParseDuration(value + "s"); err == nil {
		return pause, true
	}
	if when, err := http.ParseTime(value); err == nil {
		return time.Until(when), true
	}
	return 0, false
}
