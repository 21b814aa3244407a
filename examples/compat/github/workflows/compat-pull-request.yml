# Tests the core tier at its pinned versions. A run on main records the baseline, and a pull request is gated on it.
# A pull request's code runs here, so this workflow has no secrets and cannot write. compat-comment.yml comments.
name: MCP compatibility
on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

concurrency:
  group: compat-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  core:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      actions: read
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/compat
      - uses: actions/cache@v4
        with:
          path: .mcpe2e/packages
          key: compat-packages-${{ hashFiles('registry.yaml') }}
          restore-keys: compat-packages-

      - name: Fetch the baseline
        if: github.event_name == 'pull_request'
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: bash .github/compat/baseline.sh compat-pull-request.yml

      - name: Compare with main
        if: github.event_name == 'pull_request'
        run: bash .github/compat/run.sh gate --tier core

      - name: Record the baseline
        if: github.event_name != 'pull_request'
        run: bash .github/compat/run.sh record --tier core

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: compat
          path: results
          overwrite: true
