package matrix

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"mcpe2e/engine/compat/registry"
	"mcpe2e/engine/history/notify"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run"
)

// Maintainers holds each server's own channels, by its name.
type Maintainers map[string][]notify.Channel

// OpenMaintainers checks the servers' channels before any work is done. A channel whose variable is
// not set is left out and named in unset, since runs for forks and on laptops have no secrets.
func OpenMaintainers(servers []*registry.Server, masker *result.Masker) (maintainers Maintainers, unset []string, err error) {
	available := func(addresses []string, variableOf func(string) (string, bool)) []string {
		return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool {
			variable, needed := variableOf(address)
			if needed = needed && os.Getenv(variable) == ""; needed && !slices.Contains(unset, variable) {
				unset = append(unset, variable)
			}
			return needed
		})
	}
	named := func(address string) (string, bool) { return strings.CutPrefix(address, "env:") }
	mailServer := func(string) (string, bool) { return "MCPE2E_SMTP_URL", true }
	maintainers = Maintainers{}
	for _, server := range servers {
		own := server.Channel
		notices := run.Notices{Webhooks: available(own.Webhooks, named), Slack: available(own.Slack, named), Emails: available(own.Emails, mailServer)}
		if maintainers[server.Name], err = notices.Open(masker); err != nil {
			return nil, nil, fmt.Errorf("the channel of %s: %w", server.Name, err)
		}
	}
	return maintainers, unset, nil
}

// Notify sends each maintainer the regressions of their own server, and nothing about any other.
func (ms Maintainers) Notify(ctx context.Context, m *Matrix, masker *result.Masker) error {
	if m.run.Status == result.Interrupted {
		return nil
	}
	var errs []error
	for _, server := range m.Servers() {
		notice := &notify.Notice{
			Format: result.Format, Event: notify.Regression, Title: "mcpe2e: regression in " + server.Name,
			Suite: m.run.Suite, Target: server.Name, Run: m.run.Ref(), Since: m.Metadata.Baseline, Status: result.Failed,
		}
		for _, regression := range m.Regressions {
			if regression.Server == server.Name {
				notice.Regressions = append(notice.Regressions, regression.String())
			}
		}
		for _, r := range server.Results {
			notice.Summary.Count(r.test.Status)
		}
		if len(notice.Regressions) == 0 {
			continue
		}
		if err := notify.Send(ctx, result.MaskAll(masker, notice), ms[server.Name]); err != nil {
			errs = append(errs, fmt.Errorf("the notice for %s was not delivered: %w", server.Name, err))
		}
	}
	return errors.Join(errs...)
}
