// Package selection decides which tests a run takes, by its paths, filters and shard.
package selection

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// Selector applies --run, --tag, --skip-tag and --shard.
type Selector struct {
	result.Selection
	pattern *regexp.Regexp
	// tagsSeen are those of the tests that it was asked about.
	tagsSeen suggest.Names
}

// New returns a selector, or an error if --run is not a regular expression.
func New(selection result.Selection) (*Selector, error) {
	pattern, err := regexp.Compile(selection.Run)
	if err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}
	return &Selector{Selection: selection, pattern: pattern}, nil
}

// Selects reports whether the run takes a test.
func (s *Selector) Selects(test *result.Test) bool {
	return s.PassesFilters(test) && (s.Shard.Count == 0 || int(Hash(test.ID)%uint64(s.Shard.Count))+1 == s.Shard.Index)
}

// PassesFilters reports whether some shard selects the test.
func (s *Selector) PassesFilters(test *result.Test) bool {
	for _, tag := range test.Tags {
		s.tagsSeen.Add(tag)
	}
	tagged := func(tag string) bool { return slices.Contains(test.Tags, tag) }
	switch {
	case s.Run != "" && !s.pattern.MatchString(test.ID) && !s.pattern.MatchString(test.Name) && s.Run != test.ID:
		return false
	case len(s.Tags) > 0 && !slices.ContainsFunc(s.Tags, tagged), slices.ContainsFunc(s.SkipTags, tagged):
		return false
	default:
		return true
	}
}

// UnknownTags warns of each --tag that no test has, since a misspelt one leaves tests out unseen.
func (s *Selector) UnknownTags() (warnings []result.Warning) {
	seen := s.tagsSeen.Sorted()
	for _, tag := range s.Tags {
		if !slices.Contains(seen, tag) {
			warnings = append(warnings, result.Warnf(result.WarnConfig, "no test has the tag %q; %s", tag, suggest.Hint(tag, seen, "tags")))
		}
	}
	return warnings
}

// Hash returns a hash that is the same in every release, since shards and seeded choices rest on it.
func Hash(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}
