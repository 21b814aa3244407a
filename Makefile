GOLANGCI_LINT_VERSION := 2.12.2
GOLANGCI_LINT_HOME := $(CURDIR)/.cache/golangci-lint-$(GOLANGCI_LINT_VERSION)
GOLANGCI_LINT := $(GOLANGCI_LINT_HOME)/bin/golangci-lint

.PHONY: build test test-race test-race-concurrent cover fuzz test-browser lint vet docs clean

build:
	go build -o bin/mcpe2e ./cmd/mcpe2e

# Property tests draw the same values each time, unless this is 0.
RAPID_SEED ?= 1

# Needs only Go. Vetting is a target of its own.
test:
	RAPID_SEED=$(RAPID_SEED) go test -vet=off -timeout 15m ./...

# Without that setting, every process that a test starts would wait a second before it exits.
RACE := GORACE=atexit_sleep_ms=0 go test -vet=off -race -timeout 60m

test-race:
	$(RACE) -count 1 ./...

CONCURRENT := $(addprefix ./engine/,$(addsuffix /...,agent load mcp result run script system))
LOAD_TESTS = $(shell sed -n 's/^func \(Test[A-Za-z0-9]*\).*/\1/p' cmd/mcpe2e/load*_test.go cmd/mcpe2e/worker_test.go | paste -s -d '|' -)

# The part of test-race that fits in CI.
test-race-concurrent:
	RAPID_SEED=$(RAPID_SEED) $(RACE) $(CONCURRENT)
	$(RACE) -run '^($(LOAD_TESTS))$$' ./cmd/mcpe2e

COVER := $(CURDIR)/.cache/cover
COVER_TESTS ?= ./...

# Statement coverage from the unit tests and the real binary together: by package, least covered first, then overall.
# A process that is killed or sandboxed counts for nothing. To see lines: go tool cover -html .cache/cover/profile
cover:
	rm -rf $(COVER) && mkdir -p $(COVER)/counters
	RAPID_SEED=$(RAPID_SEED) go test -vet=off -count 1 -timeout 30m -coverpkg ./cmd/...,./builtins/...,./engine/... \
		-ldflags '-X mcpe2e/cmd/mcpe2e.coverFolder=$(COVER)/counters' $(COVER_TESTS) -args -test.gocoverdir=$(COVER)/counters \
		>$(COVER)/log 2>&1 || { cat $(COVER)/log; touch $(COVER)/failed; }
	go tool covdata textfmt -i $(COVER)/counters -o $(COVER)/profile
	awk -f scripts/cover.awk $(COVER)/profile
	test ! -e $(COVER)/failed

FUZZ_TIME ?= 2m

fuzz:
	set -e; git grep -Eo '^func Fuzz[A-Za-z]+' -- '*_test.go' | sed 's/:func / /' | while read -r file name; do \
		go test "./$$(dirname $$file)" -run - -fuzz "^$$name$$" -fuzztime $(FUZZ_TIME) -fuzzminimizetime 2s; \
	done

# Needs Chromium on the PATH.
test-browser:
	go test -vet=off -tags browser -run Browser ./cmd/mcpe2e ./engine/report

# The linter's cache holds absolute paths, so one that is shared with another checkout reports findings in that one's files.
lint: $(GOLANGCI_LINT)
	GOLANGCI_LINT_CACHE=$(GOLANGCI_LINT_HOME)/cache $(GOLANGCI_LINT) run

vet:
	go vet -tags browser,integration,profile ./...
	go vet -C scripts/bench/peers ./...

# Rewrites the generated pages of docs/.
docs:
	go test ./builtins ./cmd/mcpe2e -run Reference -update

clean:
	rm -rf bin dist .cache

# Compiling it takes minutes, which micromamba saves.
$(GOLANGCI_LINT):
ifneq ($(shell command -v micromamba),)
	micromamba create --quiet --yes --prefix $(GOLANGCI_LINT_HOME) --channel conda-forge golangci-lint=$(GOLANGCI_LINT_VERSION)
else
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)
endif

# Each suite that needs more than Go keeps its targets beside its files.
include $(wildcard scripts/*/targets.mk)
