package agent

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"

	"mcpe2e/engine/result"
)

// Price is what a million tokens of each kind cost.
type Price struct{ Input, Output, Cached, CacheWritten float64 }

// ParsePrice reads "MODEL=INPUT,OUTPUT[,CACHED[,CACHE_WRITE]]". The last two default to INPUT.
func ParsePrice(text string) (model string, price Price, err error) {
	model, list, _ := strings.Cut(text, "=")
	model = strings.TrimSpace(model)
	parts := strings.Split(list, ",")
	malformed := fmt.Errorf("%q is not MODEL=INPUT,OUTPUT[,CACHED[,CACHE_WRITE]], as in openai/NAME=2.5,10", text)
	var amounts [4]float64
	if model == "" || len(parts) < 2 || len(parts) > len(amounts) {
		return "", price, malformed
	}
	for i := range amounts {
		if i >= len(parts) {
			amounts[i] = amounts[0]
		} else if amounts[i], err = strconv.ParseFloat(strings.Trim(parts[i], " $€£"), 64); err != nil || !(amounts[i] >= 0) || math.IsInf(amounts[i], 0) {
			return "", price, malformed
		}
	}
	return model, Price{amounts[0], amounts[1], amounts[2], amounts[3]}, nil
}

// Budget bounds what some models use together. It is safe for concurrent use, and a nil one has no limits.
type Budget struct {
	// MaxTokens and MaxCost are 0 for no limit. Requests that are under way when one is reached still end.
	MaxTokens int64
	MaxCost   float64
	// MaxRequests bounds the requests that one service has at once. It is 0 for no limit.
	MaxRequests int
	// Prices holds the price of each model, by its name.
	Prices map[string]Price

	mu    sync.Mutex
	spent result.Tokens
	// slots holds a semaphore, as a chan struct{}, for each service.
	slots sync.Map
}

// Check returns an error once the budget is spent, or if it could not tell what this model costs.
func (b *Budget) Check(model string) error {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch _, priced := b.Prices[model]; {
	case b.MaxTokens > 0 && b.spent.Total() >= b.MaxTokens:
		return result.Failf(result.KindConfig, "the run has used %d tokens, and its limit is %d", b.spent.Total(), b.MaxTokens).WithHint("raise --max-tokens")
	case b.MaxCost > 0 && !priced:
		return result.Failf(result.KindConfig, "--max-cost needs the price of %s", model).WithHint("give the price per million tokens: --price " + model + "=INPUT,OUTPUT")
	case b.MaxCost > 0 && b.spent.Cost >= b.MaxCost:
		return result.Failf(result.KindConfig, "the run has cost %.4f, and its limit is %g", b.spent.Cost, b.MaxCost).WithHint("raise --max-cost")
	}
	return nil
}

// Priced returns a model's usage with its cost, which is 0 if the model has no price.
func (b *Budget) Priced(model string, usage result.Tokens) result.Tokens {
	if b != nil {
		price, fresh := b.Prices[model], max(usage.Input-usage.Cached-usage.CacheWritten, 0)
		usage.Cost = (float64(fresh)*price.Input + float64(usage.Output)*price.Output +
			float64(usage.Cached)*price.Cached + float64(usage.CacheWritten)*price.CacheWritten) / 1e6
	}
	return usage
}

// Spend counts a usage against the budget.
func (b *Budget) Spend(usage result.Tokens) {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.spent.Add(usage)
	}
}

// Charge returns a model that counts against the budget, and makes no request once that is spent.
// name finds its price, and the models of one service share MaxRequests.
func (b *Budget) Charge(model Model, name, service string) Model {
	if b == nil {
		return model
	}
	c := charged{model: model, name: name, budget: b}
	if b.MaxRequests > 0 {
		slots, _ := b.slots.LoadOrStore(service, make(chan struct{}, b.MaxRequests))
		c.slots = slots.(chan struct{})
	}
	return c
}

type charged struct {
	model  Model
	name   string
	budget *Budget
	// slots is nil where requests are not limited.
	slots chan struct{}
}

func (c charged) Complete(ctx context.Context, request Request) (Reply, error) {
	if c.slots != nil {
		select {
		case c.slots <- struct{}{}:
			defer func() { <-c.slots }()
		case <-ctx.Done():
			return Reply{}, result.Stopped(ctx)
		}
	}
	if err := c.budget.Check(c.name); err != nil {
		return Reply{}, err
	}
	reply, err := c.model.Complete(ctx, request)
	reply.Usage = c.budget.Priced(c.name, reply.Usage)
	c.budget.Spend(reply.Usage)
	if err == nil && c.budget.MaxCost > 0 && reply.Usage.Total() == 0 {
		err = result.Failf(result.KindConfig, "--max-cost cannot be checked: %s does not say what it used", c.name)
	}
	return reply, err
}
