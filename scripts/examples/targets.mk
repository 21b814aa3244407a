.PHONY: test-examples

# The examples that need more than Go. Needs Linux on x86-64, bubblewrap, and Node.js 20 or later.
test-examples: build .cache/harness/installed
	PATH="$(CURDIR)/bin:$(CURDIR)/.cache/harness/node_modules/@anthropic-ai/claude-code-linux-x64:$$PATH" \
		scripts/real/sealed mcpe2e script run scripts/examples
