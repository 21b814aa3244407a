CONFORMANCE := .cache/conformance
CONFORMANCE_PATH := $(CURDIR)/$(CONFORMANCE)/node/bin:$(PATH)

.PHONY: test-conformance

# Needs Linux, and either Node.js 22 or later or micromamba, which then installs that.
test-conformance: build $(CONFORMANCE)/installed
	PATH="$(CONFORMANCE_PATH)" scripts/real/sealed scripts/conformance/run \
		$(CONFORMANCE)/node_modules/@modelcontextprotocol/conformance 2025-11-25 2026-07-28

$(CONFORMANCE)/installed: scripts/conformance/package.json scripts/conformance/package-lock.json
	mkdir -p $(@D)
	cp $^ $(@D)
	PATH="$(CONFORMANCE_PATH)" node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' || \
		micromamba create --quiet --yes --prefix $(CURDIR)/$(@D)/node --channel conda-forge nodejs=22
	cd $(@D) && PATH="$(CONFORMANCE_PATH)" npm ci --ignore-scripts --no-audit --no-fund
	touch $@
