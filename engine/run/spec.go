// Package run defines a run, as a Spec, and has the one Pipeline that executes, gates, saves and
// reports it. Flags and web forms fill a Spec, and child processes and workers receive it as JSON.
package run

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"

	"mcpe2e/engine/load"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/agents"
	"mcpe2e/engine/run/loads"
	"mcpe2e/engine/run/project"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/selection"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/run/testfiles"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/version"
)

// Spec describes a run. It is plain data, so every field reaches the children of watch mode and of the web app.
type Spec struct {
	Settings
	// Paths are the scripts and folders to run. Script, where set, is a built-in script that runs instead.
	Paths  []string
	Script string
	Shard  result.Shard
	// Servers and EnvFiles say how servers are reached.
	Servers  servers.Options
	EnvFiles []string
	Project  project.Choice
	// Loaded is set by Load, whose work holds only for this process.
	Loaded bool `json:"-"`
	// Jobs is the most tests that run at once, or 0 for the default.
	Jobs                      int
	FailFast, UpdateSnapshots bool
	LoadLimits                load.Limits
	Agents                    Agents
	Cluster                   Cluster
	Mutation                  Mutation
	Output                    Output
	// OTLP is the URL of a collector for the run's spans, or "" to follow the OTEL_* variables.
	OTLP string
	// MinCoverage, from 0 to 1, fails the run unless it called that share of each server's tools.
	MinCoverage *float64
	// Watched marks a run of watch mode, which may have only some of the scripts, and is not kept if it is cancelled.
	Watched bool
}

// Settings are the part of a Spec that users of the web app may set: its API takes these fields by
// their JSON names. A field that could name a file, a command or an address must not be added here.
type Settings struct {
	// Models run the tests that use an agent, in place of the scripts' own.
	Models     []string `json:"models,omitempty"`
	JudgeModel string   `json:"judge_model,omitempty"`
	// Match is a regular expression for the ids or names of the tests to take.
	Match    string            `json:"match,omitempty"`
	Tags     []string          `json:"tags,omitempty"`
	SkipTags []string          `json:"skip_tags,omitempty"`
	Vars     map[string]string `json:"vars,omitempty"`
	Label    string            `json:"label,omitempty"`
	// Strict makes warnings fail.
	Strict bool `json:"strict,omitempty"`
	// Seed decides the run's random choices. Without one, each run draws its own.
	Seed *int64 `json:"seed,omitempty"`
	// MinPassRate, from 0 to 1, lets the run pass if that share of its tests and trials does.
	MinPassRate *float64 `json:"min_pass_rate,omitempty"`
}

// Output says what becomes of a run's result.
type Output struct {
	Reports
	Baseline Baseline
	Notices  Notices
	// Events is a file for the stream of events, and Prometheus an address for loads' live metrics.
	Events, Prometheus string
	// Samples is a file for every call of the loads.
	Samples string
	Quiet   bool
	// Suite and Target name the run in the history, which NoSave keeps it out of.
	Suite, Target string
	NoSave        bool
}

// Files returns the paths that the run writes, with "" for each output that was not asked for.
func (o Output) Files() []string { return append(o.Paths(), o.Events, o.Samples) }

// NewSeed returns a random seed that is short enough to type.
func NewSeed() int64 { return rand.Int64N(1_000_000_000) }

// Header returns what the Spec alone says of its run, under a new id.
func (s Spec) Header() result.Header {
	return result.Header{
		ID: runner.NewID(), Version: version.Current(), Seed: *cmp.Or(s.Seed, new(NewSeed())), Strict: s.Strict, Files: []string{},
		Selection: result.Selection{Run: s.Match, Tags: s.Tags, SkipTags: s.SkipTags, Shard: s.Shard},
		Suite:     s.Output.Suite, Target: cmp.Or(s.Output.Target, s.Project.Environment), Label: s.Label,
		Environment: s.Project.Environment, ReadOnly: s.Servers.ReadOnly != nil,
	}
}

// Options are the runner's options, with those of its Extensions that callers complete.
type Options struct {
	runner.Options
	Agents *agents.Options
	Loads  *loads.Options
}

// Options checks the Spec, loads its project and env files, and finds its scripts. It is the only place where a
// Spec becomes options of the runner. Its error is a mistake in the Spec.
func (s Spec) Options(program *Program) (options Options, err error) {
	if s.Jobs < 0 || s.LoadLimits.MaxVUs < 0 || s.LoadLimits.MaxDuration < 0 {
		return options, errors.New("--jobs, --max-vus and --max-duration must be above zero")
	}
	if err := s.Load(program); err != nil {
		return options, err
	}
	options.Agents, options.Loads = new(agents.Options), &loads.Options{Limits: s.LoadLimits}
	options.Options = runner.Options{
		Language: program.Language(), Policy: host.AllowAll, Masker: program.Masker, Header: s.Header(),
		Servers: s.Servers, Vars: s.Vars, FailFast: s.FailFast, UpdateSnapshots: s.UpdateSnapshots, SomeScripts: s.Watched,
		Extensions: []any{options.Agents, options.Loads},
		// The default is never small, since tests mostly wait for their servers.
		Jobs: cmp.Or(s.Jobs, max(4, runtime.NumCPU())),
	}
	if options.Header.Files = []string{s.Script}; s.Script == "" {
		options.Header.Paths = selection.Roots(s.Paths)
		options.Header.Files, err = testfiles.Discover(s.Paths)
	}
	if err == nil && !s.Agents.None {
		*options.Agents, err = s.agentOptions()
	}
	return options, err
}

// ParseShare reads "70%" or "0.7". It returns nil for "", and its error starts with name.
func ParseShare(name, text string) (*float64, error) {
	if text == "" {
		return nil, nil
	}
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(number, 64)
	if isPercent {
		share /= 100
	}
	if err != nil || !(share >= 0 && share <= 1) {
		return nil, fmt.Errorf("%s: got %q, want a share such as 70%% or 0.7", name, text)
	}
	return &share, nil
}
