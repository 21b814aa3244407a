package load

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/suggest"
)

const (
	scopeAll        = "all"
	scopeGroup      = "group"
	scopeTool       = "tool"
	scopeStep       = "step"
	scopeFirstEvent = "first_event"
	scopeStage      = "stage"
	scopeConnect    = "connect"
	scopeServer     = "server"
)

type metric string

const (
	metricPercentile metric = "p"
	metricMin        metric = "min"
	metricMean       metric = "mean"
	metricMax        metric = "max"
	metricErrorRate  metric = "error_rate"
	metricErrors     metric = "errors"
	metricRPS        metric = "rps"
	metricCount      metric = "count"
	metricDropped    metric = "dropped"

	metricToleratedRate   metric = "tolerated_rate"
	metricToleratedErrors metric = "tolerated_errors"

	metricMemory        metric = "memory"
	metricMemoryGrowth  metric = "memory_growth"
	metricMemoryPerCall metric = "memory_per_call"
	metricCPU           metric = "cpu"
	metricCPUPerCall    metric = "cpu_per_call"
)

var (
	metricNames = []string{
		"p50", "p95", "p99", "min", "mean", "max", "error_rate", "errors", "rps", "count", "dropped",
		"tolerated_rate", "tolerated_errors", "memory", "memory_growth", "memory_per_call", "cpu", "cpu_per_call",
	}
	operators = []string{"<", "<=", ">", ">=", "=="}
	// k6Metrics holds k6's names for the same figures.
	k6Metrics = map[string]string{"avg": "mean", "med": "p50"}

	ruleForm       = lazy.Regexp(`^([^<>=!]+?)\s*([<>=!]+)\s*([^<>=!]+)$`)
	percentileForm = lazy.Regexp(`^p(?:(\d+(?:\.\d+)?)|\((\d+(?:\.\d+)?)\))$`)
	amountForm     = lazy.Regexp(`^(\d+(?:\.\d*)?|\.\d+)(%|/s)?$`)
)

// suspectMinutes is the least bound in "m" that is likelier a slip for "ms", and so could never be broken.
const suspectMinutes = 10 * time.Minute

// Rule is one threshold. Only ParseRule makes a valid one.
type Rule struct {
	// Scope is as ParseScope returns it.
	Scope string
	// Text is the rule as it was written.
	Text string

	metric     metric
	percentile float64
	operator   string
	// bound is in milliseconds for a time, in bytes for memory, and in percent where inPercent is set.
	bound     float64
	inPercent bool
}

// ParseRule reads "METRIC OP VALUE" for a scope. A mistake is a failure of kind script.
func ParseRule(scope, text string) (Rule, error) {
	scope, err := ParseScope(scope)
	if err != nil {
		return Rule{}, err
	}
	rule := Rule{Scope: scope, Text: strings.TrimSpace(text)}
	if problem, hint := rule.parse(); problem != "" {
		return Rule{}, mistake("threshold %q: %s", result.Shorten(text, longestName), problem).WithHint(hint)
	}
	return rule, nil
}

// ParseScope checks the scope of a rule, and gives it without stray spaces or capitals.
func ParseScope(scope string) (string, error) {
	stage, within := splitStage(scope)
	switch kind, name := splitScope(scope); {
	case stage != "" && within == scopeAll:
		return scopeStage + ":" + stage, nil
	case stage != "":
		within, err := ParseScope(within)
		return scopeStage + ":" + stage + " " + within, err
	case name == "" && (kind == scopeAll || kind == scopeConnect || kind == scopeServer):
		return kind, nil
	case name != "" && (kind == scopeGroup || kind == scopeTool || kind == scopeStep || kind == scopeFirstEvent):
		return kind + ":" + name, nil
	}
	return "", mistake("thresholds: %q is not a scope", result.Shorten(scope, longestName)).
		WithHint(`write thresholds = ["p95 < 400ms"], or a dict from scopes to such lists; a scope is "all", "group:NAME", "tool:NAME", "step:NAME" or "first_event:TOOL"; "stage:NAME", alone or as in "stage:peak tool:search"; "connect"; or "server"`)
}

func splitScope(scope string) (kind, name string) {
	kind, name, _ = strings.Cut(scope, ":")
	return strings.ToLower(strings.TrimSpace(kind)), strings.TrimSpace(name)
}

func (r *Rule) parse() (problem, hint string) {
	parts := ruleForm().FindStringSubmatch(strings.ToLower(r.Text))
	if parts == nil {
		return "want METRIC OP VALUE", `write each threshold as one comparison, such as "p95 < 400ms" or "error_rate < 1%"`
	}
	name, value := cmp.Or(k6Metrics[parts[1]], parts[1]), strings.Join(strings.Fields(parts[3]), "")
	r.metric, r.operator = metric(name), parts[2]
	if digits := percentileForm().FindStringSubmatch(name); digits != nil {
		r.metric = metricPercentile
		if r.percentile, _ = strconv.ParseFloat(digits[1]+digits[2], 64); r.percentile < 1 || r.percentile > 100 {
			return "a percentile is at least 1 and at most 100", `write it like "p95" or "p99.9"`
		}
	} else if !slices.Contains(metricNames, name) {
		return "there is no such metric", suggest.Hint(name, metricNames, "metrics")
	}
	switch {
	case !slices.Contains(operators, r.operator):
		return "there is no such operator", "the operators are " + strings.Join(operators, ", ")
	case r.metric == metricDropped && r.Scope != scopeAll:
		return "a dropped iteration belongs to no group, tool or step", `put the threshold under "all"`
	case r.isOnServer() && r.Scope != scopeServer && r.Scope != scopeAll:
		return "memory and CPU are measured for the whole server and the whole load", `put the threshold under "server"`
	case !r.isOnServer() && r.Scope == scopeServer:
		return "the server has no such metric", "the server's metrics are memory, memory_growth, memory_per_call, cpu and cpu_per_call"
	case r.Scope == scopeConnect && (r.metric == metricRPS || r.isOnTolerated()):
		return "connecting has no such metric", "the scope \"connect\" has times such as p95, and count, errors and error_rate"
	case r.isOnMemory():
		return r.parseSize(value)
	case r.isTime(), r.metric == metricCPUPerCall:
		bound, err := time.ParseDuration(value)
		if err != nil || bound < 0 {
			return "want a time with its unit", fmt.Sprintf(`write it like "%s %s 400ms" or "1.5s"`, name, r.operator)
		}
		if bound >= suspectMinutes && strings.HasSuffix(value, "m") && !strings.Contains(value, "h") {
			return "m means minutes", fmt.Sprintf(`write "%ss" for milliseconds, or "%s0s" if minutes are meant`, value, value)
		}
		r.bound = milliseconds(bound)
		return "", ""
	}
	return r.parseAmount(value)
}

func (r *Rule) parseAmount(value string) (problem, hint string) {
	example := func(value string) string {
		return fmt.Sprintf(`write it like "%s %s %s"`, r.metric, r.operator, value)
	}
	var digits, unit string
	if parts := amountForm().FindStringSubmatch(value); parts != nil {
		digits, unit = parts[1], parts[2]
	}
	bound, err := strconv.ParseFloat(digits, 64)
	r.bound, r.inPercent = bound, unit == "%" || r.isPercentage()
	switch {
	case r.isPercentage() && (err != nil || unit != "%" && value != "0"):
		return "want a percentage", example("1%")
	case r.metric == metricErrors && unit == "%":
		return "errors is a count", "for a percentage, use error_rate"
	case r.metric == metricToleratedErrors && unit == "%":
		return "tolerated_errors is a count", "for a percentage, use tolerated_rate"
	case err != nil, unit == "/s" && r.metric != metricRPS, unit == "%" && !r.isPercentage() && r.metric != metricDropped:
		return "want a plain number", example("100")
	case r.inPercent && bound > 100 && r.metric != metricCPU:
		return "a percentage is at most 100", example("1%")
	}
	return "", ""
}

func (r Rule) isTime() bool {
	return r.metric == metricPercentile || r.metric == metricMin || r.metric == metricMean || r.metric == metricMax
}

func (r Rule) isPercentage() bool {
	return r.metric == metricErrorRate || r.metric == metricToleratedRate || r.metric == metricCPU
}

// timeIn returns the time that the rule concerns, in milliseconds, and how many samples it rests on.
func (r Rule) timeIn(times *timing) (value float64, samples int64) {
	switch {
	case times.count == 0:
		return 0, 0
	case r.metric == metricMin:
		return milliseconds(times.least), times.count
	case r.metric == metricMean:
		return milliseconds(times.mean()), times.count
	case r.metric == metricMax:
		return milliseconds(times.greatest), times.count
	default:
		return *times.percentile(r.percentile), times.count
	}
}

// basis says what a rule's share of errors is a share of.
func (r Rule) basis() string {
	if r.metric != metricErrorRate && r.metric != metricToleratedRate {
		return ""
	}
	_, within := splitStage(r.Scope)
	kind, _ := splitScope(within)
	if kind == scopeAll && r.metric == metricToleratedRate {
		kind = scopeTool
	}
	return "of " + map[string]string{scopeAll: "iterations", scopeGroup: "iterations", scopeTool: "calls", scopeFirstEvent: "calls", scopeStep: "runs", scopeConnect: "sessions"}[kind]
}

func (r Rule) isOnErrors() bool { return r.metric == metricErrors || r.metric == metricErrorRate }

// isCeiling says whether the rule is broken by values that are too high, and by no others.
func (r Rule) isCeiling() bool { return r.operator[0] == '<' || r.operator == "==" && r.bound == 0 }

func (r Rule) holdsFor(value float64) bool {
	switch r.operator {
	case "<":
		return value < r.bound
	case "<=":
		return value <= r.bound
	case ">":
		return value > r.bound
	case ">=":
		return value >= r.bound
	default:
		return value == r.bound
	}
}

// format writes a measured value with the rule's unit.
func (r Rule) format(value float64) string {
	switch {
	case r.isTime(), r.metric == metricCPUPerCall:
		return number(value) + "ms"
	case r.isOnMemory():
		return formatSize(value)
	case r.inPercent:
		return fmt.Sprintf("%.4g%%", value)
	case r.metric == metricRPS:
		return number(value) + "/s"
	default:
		return number(value)
	}
}

// String names the rule in a sentence: its text, after its scope unless that is "all".
func (r Rule) String() string {
	if r.Scope == scopeAll {
		return r.Text
	}
	return r.Scope + " " + r.Text
}
