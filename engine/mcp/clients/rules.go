// Package clients predicts which real clients and model providers will work with a server, from the
// findings of its checks. What each finding does to each client is data, in rules.yaml.
package clients

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"

	"mcpe2e/engine/result"
)

// The kinds of client. A rule may name a kind in place of all its clients.
const (
	SDK      = "sdks"
	Agent    = "agents"
	Provider = "providers"
)

// Client is a row of the table.
type Client struct {
	ID      string `yaml:"id"`
	Name    string `yaml:"name"`
	Kind    string `yaml:"kind"`
	Version string `yaml:"version"`
	// Eras are those that it speaks by default, in the order in which it tries them. A provider has none.
	Eras []string `yaml:"eras"`
}

// Rule says what some findings do to some clients. rules.yaml describes its fields.
type Rule struct {
	Findings []string `yaml:"findings"`
	Works    []string `yaml:"works"`
	Degraded []string `yaml:"degraded"`
	Breaks   []string `yaml:"breaks"`
	Unknown  []string `yaml:"unknown"`
	Era      string   `yaml:"era"`
	Only     bool     `yaml:"only"`
	Also     []string `yaml:"also"`
	Source   string   `yaml:"source"`
	Seen     string   `yaml:"seen"`
}

//go:embed rules.yaml
var rulesFile []byte

type knowledge struct {
	Clients []Client `yaml:"clients"`
	// Warnings maps a part of a warning of the MCP client to a kind of finding.
	Warnings map[string]string `yaml:"warnings"`
	Rules    []Rule            `yaml:"rules"`
}

var known = sync.OnceValue(func() (k knowledge) {
	if err := yaml.UnmarshalWithOptions(rulesFile, &k, yaml.Strict()); err != nil {
		panic(err) // The file is part of the program, and its tests read it.
	}
	return k
})

// All lists the clients, in the order of the table.
func All() []Client { return known().Clients }

// CheckNames returns an error for a name that is no client's ID.
func CheckNames(names []string) error {
	var ids []string
	for _, client := range All() {
		ids = append(ids, client.ID)
	}
	for _, name := range names {
		if !slices.Contains(ids, name) {
			return fmt.Errorf("no client is called %q; the clients are %s", name, strings.Join(ids, ", "))
		}
	}
	return nil
}

// rulesFor lists the rules that cover a kind of finding, the most specific first.
func rulesFor(finding string) (rules []Rule) {
	for ; finding != ""; finding = finding[:max(0, strings.LastIndexByte(finding, '/'))] {
		for _, rule := range known().Rules {
			if slices.Contains(rule.Findings, finding) {
				rules = append(rules, rule)
			}
		}
	}
	return rules
}

// HasRule reports whether any rule covers a kind of finding.
func HasRule(finding string) bool { return len(rulesFor(finding)) > 0 }

// effectOn returns what the rule says of a client, or "".
func (r Rule) effectOn(client Client) result.Support {
	effects := []result.Support{result.Works, result.Degraded, result.Breaks, result.Unknown}
	for _, name := range []string{client.ID, client.Kind} {
		for i, names := range [][]string{r.Works, r.Degraded, r.Breaks, r.Unknown} {
			if slices.Contains(names, name) {
				return effects[i]
			}
		}
	}
	return ""
}
