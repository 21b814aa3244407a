// Package suggest finds what a misspelt name was meant to be.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	mostListed  = 24
	longestName = 200
)

// Nearest gives the candidate that name most resembles, or "" where none is close.
func Nearest(name string, candidates []string) string {
	if len(name) > longestName {
		return ""
	}
	name = Fold(name)
	best, bestDistance := "", min(len(name)/4+2, len(name))
	for _, candidate := range candidates {
		if len(candidate) > longestName {
			continue
		}
		distance := levenshtein.ComputeDistance(name, Fold(candidate))
		if distance == 2 && letters(name) == letters(Fold(candidate)) {
			distance = 1 // two letters swapped are one slip
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// Hint names the nearest candidate, or else lists some. plural says what they are: "tools".
func Hint(name string, candidates []string, plural string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	switch {
	case len(candidates) == 0:
		return "there are no " + plural
	case len(candidates) > mostListed:
		return fmt.Sprintf("the %s are %s and %d more", plural, strings.Join(candidates[:mostListed], ", "), len(candidates)-mostListed)
	default:
		return fmt.Sprintf("the %s are %s", plural, strings.Join(candidates, ", "))
	}
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Fold gives one spelling for max_price, maxPrice and "Max price".
func Fold(name string) string { return separators.Replace(strings.ToLower(name)) }

func letters(name string) string { return string(slices.Sorted(slices.Values([]rune(name)))) }
