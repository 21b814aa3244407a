version: "2"
run:
  timeout: 15m
  allow-parallel-runners: true
  build-tags: [browser, profile]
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
        engine-imports-nothing-above-it:
          files: ["**/engine/**", "!$test"]
          deny:
            - pkg: mcpe2e/builtins
            - pkg: mcpe2e/cmd
        builtins-import-no-command:
          files: ["**/builtins/**"]
          deny:
            - pkg: mcpe2e/cmd
        knows-no-starlark:
          files: ["**/engine/mcp/wire/**", "**/engine/load/**", "**/engine/agent/**", "**/engine/result/**", "**/engine/report/**"]
          deny:
            - pkg: go.starlark.net
            - pkg: mcpe2e/engine/script
            - pkg: mcpe2e/engine/run/runner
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
