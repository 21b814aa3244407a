GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := $(CURDIR)/.cache/bin/golangci-lint-$(GOLANGCI_LINT_VERSION)

.PHONY: build test test-browser lint vet docs clean

build:
	go build -o bin/mcpe2e ./cmd/mcpe2e

# Needs only Go.
test:
	go test -timeout 15m ./...

# Needs Chromium on the PATH.
test-browser:
	go test -tags browser -run Browser ./cmd/mcpe2e ./engine/report

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run

vet:
	go vet -tags browser,profile ./...
	go vet -C scripts/bench/peers ./...

# Rewrites the generated pages of docs/.
docs:
	go test ./builtins ./cmd/mcpe2e -run Reference -update

clean:
	rm -rf bin dist .cache

$(GOLANGCI_LINT):
	GOBIN=$(dir $@) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv $(dir $@)golangci-lint $@

# Each suite that needs more than Go keeps its targets beside its files.
include $(wildcard scripts/*/targets.mk)
