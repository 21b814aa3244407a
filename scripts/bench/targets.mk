.PHONY: bench

# Needs Linux, two cores, taskset and wrk. It rewrites the figures of docs/performance.md,
# unless BENCH picks some parts: make bench BENCH="-only stdio,memory -rounds 1"
bench:
	go build -o .cache/bench/ ./cmd/mcpe2e ./scripts/bench ./scripts/bench/stub ./scripts/bench/memos
	go build -o .cache/bench/mcpe2e-profiled -tags profile ./cmd/mcpe2e
	go build -C scripts/bench/peers -o $(CURDIR)/.cache/bench/ .
	.cache/bench/bench $(BENCH)
