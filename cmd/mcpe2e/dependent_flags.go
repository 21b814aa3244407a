package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// A dependentFlag is a flag of script run that has no effect unless one of the flags in needs is set.
type dependentFlag struct {
	name  string
	needs []string
	// refuse makes the mistake an error. It is false for flags that a release has accepted alone, which only get a note.
	refuse bool
}

// comparingFlags make a run compare itself with an earlier one.
var comparingFlags = []string{"baseline", "notify-webhook", "notify-slack", "notify-email"}

var dependentFlags = []dependentFlag{
	{name: "mutate-ignore", needs: []string{"mutate", "min-mutation-score"}, refuse: true},
	{name: "allow-removed", needs: comparingFlags},
	{name: "latency-fail", needs: comparingFlags},
	{name: "latency-floor", needs: comparingFlags},
	{name: "latency-warn", needs: comparingFlags},
	{name: "local-workers", needs: []string{"listen", "nats"}},
	{name: "nats-ca", needs: []string{"workers"}},
	{name: "nats-cert", needs: []string{"workers"}},
	{name: "nats-creds", needs: []string{"workers"}},
	{name: "nats-key", needs: []string{"nats-cert"}},
	{name: "nats-server-name", needs: []string{"workers"}},
	{name: "worker-wait", needs: []string{"workers"}},
}

// typedDependentFlags returns the dependent flags that are on the command line. Call it before a project's defaults
// are applied, since a project may hold settings for a feature that only some of its runs turn on.
func typedDependentFlags(flags *pflag.FlagSet) []dependentFlag {
	return slices.DeleteFunc(slices.Clone(dependentFlags), func(flag dependentFlag) bool { return !isSet(flags, flag.name) })
}

// checkDependentFlags reports each typed flag that lacks the flag it needs, which a project's defaults may supply.
func checkDependentFlags(flags *pflag.FlagSet, typed []dependentFlag) error {
	for _, flag := range typed {
		if slices.ContainsFunc(flag.needs, func(name string) bool { return isSet(flags, name) }) {
			continue
		}
		message := "--" + flag.name + " has no effect without --" + strings.Join(flag.needs, " or --")
		if flag.refuse {
			return errors.New(message)
		}
		note("%s", message)
	}
	return nil
}

// isSet reports whether a flag was given, other than as a switch that is turned off.
func isSet(flags *pflag.FlagSet, name string) bool {
	flag := flags.Lookup(name)
	return flag.Changed && (flag.Value.Type() != "bool" || flag.Value.String() == "true")
}
