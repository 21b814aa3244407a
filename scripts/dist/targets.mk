PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
VERSION ?= $(shell git describe --tags --always --dirty)

.PHONY: dist cross

# Archives and their checksums, in dist/.
dist:
	scripts/dist/build $(VERSION) $(PLATFORMS)

# Compiles and vets the program for every platform but this machine's, which build and vet cover.
# The result is thrown away, so it is not optimised.
cross: export CGO_ENABLED = 0
cross: UNOPTIMISED = -gcflags='all=-N -l -dwarf=false'
cross:
	set -e; for platform in $(filter-out $(shell go env GOOS)/$(shell go env GOARCH),$(PLATFORMS)); do \
		echo $$platform; export GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		go build $(UNOPTIMISED) -ldflags=-w -o /dev/null ./cmd/mcpe2e; \
		go vet $(UNOPTIMISED) ./cmd/mcpe2e ./builtins/... ./engine/...; \
	done
