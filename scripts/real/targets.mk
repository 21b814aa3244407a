REAL := .cache/real
# Further flags of script run, such as REAL_FLAGS='--skip-tag slow'.
REAL_FLAGS ?=

.PHONY: real-servers test-real test-generate

# Needs Node.js 20 or later, and Python 3.11 or later.
real-servers: $(REAL)/npm/installed $(REAL)/python/installed

# Needs Linux, git and nginx too.
test-real: build real-servers
	scripts/real/sealed bin/mcpe2e script run scripts/real $(REAL_FLAGS)

# Needs Linux.
test-generate: build $(REAL)/npm/installed
	scripts/real/sealed scripts/real/generate bin/mcpe2e

$(REAL)/npm/installed: scripts/real/npm/package.json scripts/real/npm/package-lock.json
	mkdir -p $(@D)
	cp $^ $(@D)
	cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

$(REAL)/python/installed: scripts/real/requirements.txt
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	touch $@
