package runner

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"

	"mcpe2e/engine/result"
	"mcpe2e/engine/text/suggest"
)

// selector applies --run, --tag, --skip-tag and --shard.
type selector struct {
	result.Selection
	pattern *regexp.Regexp
	// tagsSeen are those of the tests that it was asked about.
	tagsSeen nameSet
}

func newSelector(selection result.Selection) (*selector, error) {
	pattern, err := regexp.Compile(selection.Run)
	if err != nil {
		return nil, fmt.Errorf("--run: %w", err)
	}
	return &selector{Selection: selection, pattern: pattern}, nil
}

func (s *selector) selects(test *result.Test) bool {
	return s.passesFilters(test) && (s.Shard.Count == 0 || int(hash64(test.ID)%uint64(s.Shard.Count))+1 == s.Shard.Index)
}

// passesFilters reports whether some shard selects the test.
func (s *selector) passesFilters(test *result.Test) bool {
	for _, tag := range test.Tags {
		s.tagsSeen.add(tag)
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

// unknownTags warns of each --tag that no test has, since a misspelt one leaves tests out unseen.
func (s *selector) unknownTags() (warnings []result.Warning) {
	seen := s.tagsSeen.sorted()
	for _, tag := range s.Tags {
		if !slices.Contains(seen, tag) {
			warnings = append(warnings, result.Warnf(result.WarnConfig, "no test has the tag %q; %s", tag, suggest.Hint(tag, seen, "tags")))
		}
	}
	return warnings
}

// hash64 is the same in every release, since shards and seeded choices rest on it.
func hash64(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}
