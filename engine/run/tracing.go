package run

import (
	"fmt"

	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/system/tracing/otlp"
	"mcpe2e/engine/version"
)

// startTracing gives options a tracer, if address or the environment names a collector. stop sends the spans that
// are left. A collector that is down says nothing about the server, so it is reported and changes no verdict.
func (p *Program) startTracing(options *runner.Options, address string) (stop func(), err error) {
	options.Tracer.Masker = p.Masker
	flush, err := otlp.Start(&options.Tracer, address, version.Current())
	if err != nil {
		return nil, fmt.Errorf("--otlp or OTEL_EXPORTER_OTLP_ENDPOINT: %w", err)
	}
	return func() {
		if err := flush(); err != nil {
			p.Say("mcpe2e: some spans did not reach the collector: %v", err)
		}
	}, nil
}
