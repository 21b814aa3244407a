package compare

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"mcpe2e/engine/result"
)

// Rise is an increase as a share of what was: 0.25 is a quarter more, and +Inf is never reached.
// Its text is a percentage such as "25%", or "off". That demands the sign, since 2 could be 2% or twice.
type Rise float64

func (r Rise) String() string {
	if math.IsInf(float64(r), 1) {
		return "off"
	}
	return fmt.Sprintf("%.10g%%", float64(r)*100)
}

// MarshalText lets JSON carry "off", for which it has no number.
func (r Rise) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText is Set.
func (r *Rise) UnmarshalText(text []byte) error { return r.Set(string(text)) }

// Set reads the text of a Rise.
func (r *Rise) Set(text string) error {
	if text = strings.TrimSpace(text); strings.EqualFold(text, "off") {
		*r = Rise(math.Inf(1))
		return nil
	}
	number, isPercent := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if !isPercent || err != nil || !(percent >= 0) {
		return result.Failf(result.KindConfig, "want a percentage such as 25%%, or off")
	}
	*r = Rise(percent / 100)
	return nil
}
