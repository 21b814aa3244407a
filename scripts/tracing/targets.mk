OTEL_TUI := .cache/otel-tui

.PHONY: test-tracing

# Needs Linux, Python 3.11 or later, and micromamba. otel-tui is a viewer built on the OpenTelemetry Collector.
test-tracing: build .cache/real/python/installed $(OTEL_TUI)/bin/otel-tui
	scripts/real/sealed scripts/tracing/run $(OTEL_TUI)/bin/otel-tui

$(OTEL_TUI)/bin/otel-tui:
	micromamba create --quiet --yes --prefix $(CURDIR)/$(OTEL_TUI) --channel conda-forge otel-tui=0.7.1
