INTEGRATION := .cache/integration

.PHONY: test-integration

# Needs Debian, micromamba, OpenSSL and LibreOffice Calc (libreoffice-calc-nogui).
test-integration: build $(INTEGRATION)/installed
	go test -vet=off -tags integration -count 1 -timeout 10m -exec $(CURDIR)/scripts/integration/isolated ./scripts/integration

$(INTEGRATION)/installed: scripts/integration/install
	$< $(@D)
	touch $@
