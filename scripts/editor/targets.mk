.PHONY: editor test-editor

# Rewrites the web app's copy of CodeMirror from the pinned packages. Needs Node.js 20 or later.
editor:
	cd scripts/editor && npm ci --ignore-scripts --no-audit --no-fund && node build.js

# The copy that is committed is what those packages give, byte for byte.
test-editor: editor
	git diff --exit-code --stat engine/web/ui/assets/codemirror.js
