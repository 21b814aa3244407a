package kernel

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"mcpe2e/engine/web/app/fault"
)

func TestEachKindOfErrorHasItsStatus(t *testing.T) {
	for kind, status := range map[fault.Kind]int{
		fault.Invalid: 400, fault.Unauthenticated: 401, fault.Forbidden: 403, fault.NotFound: 404, fault.Conflict: 409,
		fault.TooLarge: 413, fault.TooMany: 429, fault.Upstream: 502,
	} {
		if got := *ErrorOf(fmt.Errorf("wrapped: %w", kind.Errorf("why"))); got != (Error{Status: status, Message: "why"}) {
			t.Errorf("kind %d: got %+v, want status %d", kind, got, status)
		}
	}
	if got := ErrorOf(errors.New("open /private/path")); got.Status != 500 || strings.Contains(got.Message, "private") {
		t.Errorf("an unexpected error is shown as %+v", got)
	}
}
