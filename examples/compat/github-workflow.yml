# The core tier on pull requests. The whole registry each night and on a release, with the matrix attached.
name: MCP compatibility
on:
  pull_request:
  schedule:
    - cron: "41 2 * * *"
  release:
    types: [published]

permissions:
  contents: read

jobs:
  compat:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: tools/mcpe2e/go.mod
      - run: go install -C tools/mcpe2e ./cmd/mcpe2e

      - name: Install the sandbox
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          # Ubuntu 24.04 keeps user namespaces from programs that have no AppArmor profile.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      - uses: actions/cache@v4
        with:
          path: .mcpe2e/packages
          key: packages-${{ github.event_name == 'pull_request' && 'core' || 'all' }}-${{ hashFiles('registry.yaml') }}
          restore-keys: packages-

      - name: Smoke test
        if: github.event_name == 'pull_request'
        run: mcpe2e compat run registry.yaml --tier core --matrix matrix.md

      # Saved only by a job that passes, so a night that regressed does not become the baseline.
      - uses: actions/cache@v4
        if: github.event_name != 'pull_request'
        with:
          path: baseline.json
          key: baseline-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: baseline-

      # The site is saved however the run ends, so that its history has the bad nights too.
      - uses: actions/cache/restore@v4
        id: site
        if: github.event_name != 'pull_request'
        with:
          path: site
          key: site-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: site-

      - name: Full run
        if: github.event_name != 'pull_request'
        env:
          SLACK_WEBHOOK: ${{ secrets.SLACK_WEBHOOK }}
        run: |
          run=(mcpe2e compat run registry.yaml --json run.json --matrix matrix.json --matrix matrix.md --matrix matrix.html)
          if [ -e baseline.json ]; then
            "${run[@]}" --baseline baseline.json ${SLACK_WEBHOOK:+--notify-slack=env:SLACK_WEBHOOK}
          else
            "${run[@]}" || [ $? -eq 1 ] # The first run only sets the baseline.
          fi
          mv run.json baseline.json

      - if: ${{ !cancelled() && hashFiles('matrix.md') }}
        run: |
          cat matrix.md >> "$GITHUB_STEP_SUMMARY"
          if [ -e matrix.json ]; then mcpe2e compat site matrix.json --out site; fi

      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && hashFiles('matrix.json') }}
        with:
          path: site
          key: ${{ steps.site.outputs.cache-primary-key }}

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: matrix
          path: |
            matrix.*
            site

  # A job of its own, so that the one which runs others' code has no right to write.
  attach:
    needs: compat
    if: ${{ !cancelled() && github.event_name == 'release' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: matrix
      - env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}
        run: gh release upload "$TAG" matrix.json matrix.html --repo "$GITHUB_REPOSITORY" --clobber
