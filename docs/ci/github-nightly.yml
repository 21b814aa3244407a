# Keeps the history between nights, for trends, flaky tests and notices.
name: Nightly MCP tests
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly-mcp-tests

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: tools/mcpe2e/go.mod
      - run: go install -C tools/mcpe2e ./cmd/mcpe2e

      - uses: actions/cache/restore@v4
        with:
          path: .mcpe2e/history.db*
          key: mcpe2e-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: mcpe2e-

      - name: Test
        env:
          SLACK_WEBHOOK: ${{ secrets.SLACK_WEBHOOK }}
        run: mcpe2e script run tests --github --html report.html --notify-slack env:SLACK_WEBHOOK

      - if: ${{ !cancelled() }}
        run: |
          mcpe2e runs flaky
          mcpe2e runs prune --keep 200

      # Failed runs belong in the history too.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: .mcpe2e/history.db*
          key: mcpe2e-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.html
