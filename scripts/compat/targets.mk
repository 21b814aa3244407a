COMPAT := .cache/compat
CONTEXTFORGE_VERSIONS ?= 1.0.7
CONTEXTFORGE := $(addprefix $(COMPAT)/contextforge-,$(CONTEXTFORGE_VERSIONS))
# Further flags of compat run, such as COMPAT_FLAGS='--baseline main'.
COMPAT_FLAGS ?=
COMPAT_RUN = bin/mcpe2e compat run scripts/compat/registry.yaml --cache $(COMPAT)/packages --logs $(COMPAT)/logs $(COMPAT_FLAGS)

.PHONY: compat-core compat compat-docs compat-gateway

# These need Linux, Node.js 20 or later, Python 3.11 or later, and from Debian:
# bubblewrap chromium git mariadb-server-core mariadb-client-core memcached nodejs openssl postgresql redis-server, and for the gateway curl iproute2.
compat-core: build
	$(COMPAT_RUN) --tier core

# Exits 1 without a baseline, since some published servers do not work.
compat: build
	$(COMPAT_RUN) --check --matrix $(COMPAT)/matrix.json --matrix $(COMPAT)/matrix.html

compat-docs: build
	$(COMPAT_RUN) --matrix docs/compatibility.md; test $$? -le 1
	cat scripts/compat/features.md >>docs/compatibility.md

# The direct run installs the packages, as there is no network beside the gateway.
compat-gateway: compat-core $(addsuffix /installed,$(CONTEXTFORGE))
	scripts/real/sealed scripts/compat/with-contextforge $(CONTEXTFORGE) -- $(COMPAT_RUN) --tier core --matrix $(COMPAT)/gateway.html

$(COMPAT)/contextforge-%/installed:
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --only-binary :all: mcp-contextforge-gateway==$*
	touch $@
