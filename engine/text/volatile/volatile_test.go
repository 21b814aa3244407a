package volatile

import (
	"testing"
	"time"
)

func TestNormalizer(t *testing.T) {
	normalize := Run{ID: "k3xq7wd2hv5a", Time: time.Unix(1_800_000_000, 0)}.Normalizer()
	for text, want := range map[string]string{
		"k3xq7wd2hv5a-1f@example.com":                   "<id>@example.com",
		"no order 0A1B2C3D-aaaa-4bbb-8ccc-0123456789ab": "no order <id>",
		`{"requestId":"r-81"}, pid 4242`:                `{"requestId":"<id>"}, pid <id>`,
		"at 2026-01-02T10:00:00.5+01:00":                "at <time>",
		"Date: Fri, 02 Jan 2026 10:00:00 GMT":           "Date: <time> GMT",
		"since 1800000007 or 1800000007123":             "since <time> or <time>",
		"took 1m2.5s, then 31 ms":                       "took <duration>, then <duration>",
		`{\"_id\":\"65f1c09ab2d4e7f80a1b3c5d\"}`:        `{\"_id\":\"<id>\"}`,
		"declined (ref ord_V1StGXR8Z5jdHi6B)":           "declined (ref <id>)",
		`"messageId": 175928847299117063`:               `"messageId": <id>`,
		"<Pool object at 0x7f3a2c1d9e50>":               "<Pool object at <address>>",
		"on Fri Jan 02 2026 10:00:00 GMT":               "on <time> GMT",
		`{"took_ms":3.25, "queryTimeMs": 7}`:            `{"took_ms":<duration>, "queryTimeMs": <duration>}`,
		"dial 127.0.0.1:40123":                          "dial <address>",
		"open /tmp/mcpe2e-81/a.txt":                     "open <folder>/a.txt",
		"open /tmp/tmpqwertyui/a.txt":                   "open <folder>/a.txt",
	} {
		if got := normalize(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{"balance 1500000000", "user id 17", "3 items, 5 sizes", "sha 9f86d081884c7d65", "open /tmp/orders.db", "due 2026-01-02", "id: user_2024_admin", "id: getUserProfile", "paid 123456789012", `"timeout_ms": 500`} {
		if got := normalize(text); got != text {
			t.Errorf("%s: got %q", text, got)
		}
	}
}
