version: "2"
run:
  timeout: 15m
  allow-parallel-runners: true
  build-tags: [browser, integration, profile]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    staticcheck:
      # QF1008 would drop the name of an embedded field, which often says whose method is meant.
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    misspell:
      ignore-rules: [cancelled]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        # Each area of engine/ may import itself and the areas listed for it, which stand above it here.
        # The three imports that go the other way are named by package, each with its reason.
        text:
          files: ["**/engine/text/**", "!$test"]
          list-mode: lax
          deny: &ours [{pkg: mcpe2e/, desc: see the order of areas in docs/architecture.md}]
          # text/data converts cells by a tool's schema.
          allow: [mcpe2e/engine/text, mcpe2e/engine/result, mcpe2e/engine/mcp/schema]
        result:
          files: ["**/engine/result/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [mcpe2e/engine/result, mcpe2e/engine/text]
        report:
          files: ["**/engine/report/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [mcpe2e/engine/report, mcpe2e/engine/text, mcpe2e/engine/result]
        system:
          files: ["**/engine/system/**", "!$test"]
          list-mode: lax
          deny: *ours
          # system/sandbox seals a wire.Server.
          allow: [mcpe2e/engine/system, mcpe2e/engine/text, mcpe2e/engine/result, mcpe2e/engine/mcp/wire]
        mcp:
          files: ["**/engine/mcp/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [mcpe2e/engine/mcp, mcpe2e/engine/text, mcpe2e/engine/result, mcpe2e/engine/report/view, mcpe2e/engine/system]
        script:
          files: ["**/engine/script/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [mcpe2e/engine/script, mcpe2e/engine/text, mcpe2e/engine/result, mcpe2e/engine/mcp/wire/jsonrpc]
        load:
          files: ["**/engine/load/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [mcpe2e/engine/load, mcpe2e/engine/text, mcpe2e/engine/result, mcpe2e/engine/system]
        agent:
          files: ["**/engine/agent/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [mcpe2e/engine/agent, mcpe2e/engine/text, mcpe2e/engine/result, mcpe2e/engine/system, mcpe2e/engine/mcp]
        history:
          files: ["**/engine/history/**", "!$test"]
          list-mode: lax
          deny: *ours
          # history/compare asks run/selection which tests a run would have taken.
          allow: [mcpe2e/engine/history, mcpe2e/engine/text, mcpe2e/engine/result, mcpe2e/engine/report/view, mcpe2e/engine/system,
            mcpe2e/engine/mcp, mcpe2e/engine/run/selection]
        run:
          files: ["**/engine/run/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [mcpe2e/engine/run, mcpe2e/engine/text, mcpe2e/engine/result, mcpe2e/engine/report, mcpe2e/engine/system,
            mcpe2e/engine/mcp, mcpe2e/engine/script, mcpe2e/engine/load, mcpe2e/engine/agent, mcpe2e/engine/history,
            mcpe2e/engine/version]
        author:
          files: ["**/engine/author/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [mcpe2e/engine/author, mcpe2e/engine/text, mcpe2e/engine/result, mcpe2e/engine/report, mcpe2e/engine/system,
            mcpe2e/engine/mcp, mcpe2e/engine/script, mcpe2e/engine/load, mcpe2e/engine/agent, mcpe2e/engine/history,
            mcpe2e/engine/version, mcpe2e/engine/run]
        compat:
          files: ["**/engine/compat/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [mcpe2e/engine/compat, mcpe2e/engine/text, mcpe2e/engine/result, mcpe2e/engine/report, mcpe2e/engine/system,
            mcpe2e/engine/mcp, mcpe2e/engine/script, mcpe2e/engine/load, mcpe2e/engine/agent, mcpe2e/engine/history,
            mcpe2e/engine/version, mcpe2e/engine/run, mcpe2e/engine/author]
        web:
          files: ["**/engine/web/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [mcpe2e/engine/web, mcpe2e/engine/text, mcpe2e/engine/result, mcpe2e/engine/report, mcpe2e/engine/system,
            mcpe2e/engine/mcp, mcpe2e/engine/script, mcpe2e/engine/load, mcpe2e/engine/agent, mcpe2e/engine/history,
            mcpe2e/engine/version, mcpe2e/engine/run, mcpe2e/engine/author]
        engine-imports-nothing-above-it:
          files: ["**/engine/**", "!$test"]
          deny: [{pkg: mcpe2e/builtins}, {pkg: mcpe2e/cmd}]
        builtins-import-no-command:
          files: ["**/builtins/**"]
          deny: [{pkg: mcpe2e/cmd}]
        knows-no-starlark:
          files: ["**/engine/mcp/**", "**/engine/load/**", "**/engine/agent/**", "**/engine/result/**", "**/engine/report/**",
            "**/engine/system/**", "**/engine/text/**"]
          deny: [{pkg: go.starlark.net}, {pkg: mcpe2e/engine/script}, {pkg: mcpe2e/engine/run}]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [mcpe2e]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
