HARNESS := .cache/harness

.PHONY: test-harness

# Needs Linux on x86-64, and Node.js 20 or later.
test-harness: build $(HARNESS)/installed
	go build -o $(HARNESS)/model ./scripts/harness/model
	scripts/real/sealed bin/mcpe2e script run scripts/harness --require --jobs 1 --json $(HARNESS)/report.json

$(HARNESS)/installed: scripts/harness/npm/package.json scripts/harness/npm/package-lock.json
	mkdir -p $(@D)
	cp $^ $(@D)
	cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund
	touch $@
