# jq has the version of the workflows' runner.
WORKFLOW_TOOLS := actionlint=1.7.12 shellcheck=0.11.0 gh=2.102.0 jq=1.7.1
WORKFLOWS := $(CURDIR)/.cache/workflows

.PHONY: test-workflows

# Lints the example GitHub workflows, and runs their steps. Needs Linux, bubblewrap, git and micromamba.
test-workflows: build $(WORKFLOWS)/installed
	PATH="$(CURDIR)/bin:$(WORKFLOWS)/bin:$$PATH" go test -vet=off -tags integration -count 1 ./scripts/workflows

$(WORKFLOWS)/installed: scripts/workflows/targets.mk
	micromamba create --quiet --yes --prefix $(@D) --channel conda-forge $(WORKFLOW_TOOLS)
	touch $@
