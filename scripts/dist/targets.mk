PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
VERSION ?= $(shell git describe --tags --always --dirty)

.PHONY: dist cross

# Archives and their checksums, in dist/.
dist:
	scripts/dist/build $(VERSION) $(PLATFORMS)

# Compiles and vets the program for every platform.
cross:
	set -e; for platform in $(PLATFORMS); do \
		echo $$platform; GOOS=$${platform%/*} GOARCH=$${platform#*/} go vet ./cmd/mcpe2e ./builtins/... ./engine/...; \
	done
