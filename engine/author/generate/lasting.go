package generate

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
)

// longestExpected bounds a string, or a line of a text, that a check may hold.
const longestExpected = 300

var (
	// moment matches dates, clock times and Unix times. The words around one may change with it.
	moment = lazy.Regexp(`\d{4}-\d\d-\d\d|\d\d?:\d\d:\d\d|\b[12]\d{9}(\d{3})?\b`)
	// mintedID matches UUIDs and other long hexadecimals, and ids such as cart-7 and cus_A1b2C3d4.
	mintedID    = lazy.Regexp(`[\w-]*(?:\b[0-9a-fA-F]{12,}\b|\b[A-Za-z]+[-_]\d+\b|\b[a-z]+_[A-Za-z]*\d\w{5,})[\w-]*`)
	changingKey = lazy.Regexp(`(?i)(^|_)(id|time|timestamp|date|token|cursor|elapsed|uptime|at|ms)$`)
	camelHump   = lazy.Regexp(`([a-z])([A-Z])`)
)

// sieve tells what a script may expect from what is likely to differ next time or on another machine, or may be secret.
type sieve struct {
	// private holds the values of variables and headers.
	private []string
}

func newSieve(server wire.Server) sieve {
	const shortest = 8 // anything shorter turns up by chance
	values := slices.Concat(slices.Collect(maps.Values(server.Env)), slices.Collect(maps.Values(server.Headers)))
	for _, setting := range os.Environ() {
		_, value, _ := strings.Cut(setting, "=")
		values = append(values, value)
	}
	return sieve{append(slices.DeleteFunc(values, func(value string) bool { return len(value) < shortest }), result.Masked)}
}

// hides says that no part of a text may be written, under its member's name or "".
func (s sieve) hides(key, text string) bool {
	return len(text) > longestExpected || moment().MatchString(text) || changingKey().MatchString(camelHump().ReplaceAllString(key, "${1}_$2")) ||
		len(serverconfig.Credentials(map[string]string{key: text}, nil, nil, "")) > 0 ||
		slices.ContainsFunc(s.private, func(value string) bool { return strings.Contains(text, value) })
}

// lasts says that a text may be expected as it is.
func (s sieve) lasts(key, text string) bool {
	return !s.hides(key, text) && !mintedID().MatchString(text)
}

// lastsAsName says that a member may be expected to be there. The environment differs between machines.
func (s sieve) lastsAsName(name string) bool {
	_, isVariable := os.LookupEnv(name)
	return !isVariable && s.lasts("", name)
}

var anyLetter = lazy.Regexp(`\pL`)

// pattern gives a regular expression for a line whatever its ids, or "" where there is nothing to expect.
func (s sieve) pattern(line string) string {
	parts := mintedID().Split(strings.TrimSpace(line), -1)
	if s.hides("", line) || len(parts) > 1 && !anyLetter().MatchString(strings.Join(parts, "")) {
		return ""
	}
	return strings.Join(each(parts, regexp.QuoteMeta), ".+")
}
