CLIENTS := .cache/clients
# Further flags, such as CLIENTS_FLAGS='-all -run "tools/call"'.
CLIENTS_FLAGS ?=

.PHONY: test-clients test-clients-agents

# Needs Linux, Node.js 20 or later, and Python 3.11 or later.
test-clients: build $(CLIENTS)/installed .cache/real/python/installed
	go build -o $(CLIENTS)/clients ./scripts/clients
	scripts/real/sealed $(CLIENTS)/clients $(CLIENTS_FLAGS)

# Needs Linux on x86-64, and Node.js 20 or later.
test-clients-agents: build .cache/harness/installed
	go build -o $(CLIENTS)/clients ./scripts/clients
	scripts/real/sealed $(CLIENTS)/clients -agents .cache/harness/node_modules -timeout 30s $(CLIENTS_FLAGS)

$(CLIENTS)/installed: scripts/clients/package.json scripts/clients/package-lock.json
	mkdir -p $(@D)
	cp $^ $(@D)
	cd $(@D) && npm ci --ignore-scripts --no-audit --no-fund
	touch $@
