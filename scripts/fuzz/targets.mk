FAULTY := .cache/fuzz
# Further flags of script run, such as FUZZ_FLAGS='--run memory'.
FUZZ_FLAGS ?=

.PHONY: test-fuzz

# Needs Linux, bubblewrap, git, Node.js 20 or later, and Python 3.11 or later.
test-fuzz: build real-servers $(addprefix $(FAULTY)/,npm/installed sqlite/installed time/installed)
	scripts/real/sealed bin/mcpe2e script run scripts/fuzz $(FUZZ_FLAGS)

$(FAULTY)/npm/installed: scripts/fuzz/npm/package.json scripts/fuzz/npm/package-lock.json
	mkdir -p $(@D)
	cp $^ $(@D)
	cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

# Each of these servers has its fault with one old version of the SDK, and so an environment of its own.
$(FAULTY)/%/installed: scripts/fuzz/%-requirements.txt
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --only-binary :all: --requirement $<
	touch $@
