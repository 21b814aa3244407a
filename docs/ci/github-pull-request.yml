# Holds each pull request to the last good run of main.
name: MCP tests
on:
  push:
    branches: [main]
  pull_request:

permissions:
  actions: read
  contents: read
  pull-requests: write

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: tools/mcpe2e/go.mod
      - run: go install -C tools/mcpe2e ./cmd/mcpe2e

      - name: Fetch the baseline
        if: github.event_name == 'pull_request'
        env:
          WORKFLOW: ${{ github.workflow }}
        run: |
          id=$(gh run list --workflow "$WORKFLOW" --branch main --event push --status success --limit 1 --json databaseId --jq '.[].databaseId')
          if [ -n "$id" ]; then gh run download "$id" --name mcpe2e --dir baseline; fi

      # With no baseline, any failure fails the job.
      - name: Test
        run: |
          gate=()
          if [ -f baseline/report.json ]; then gate=(--baseline baseline/report.json); fi
          mcpe2e script run tests "${gate[@]}" --github \
            --json out/report.json --html out/report.html --markdown out/summary.md --badge out/badge.svg

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: mcpe2e
          path: out

      - name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file out/summary.md --edit-last --create-if-none
