# Tests every server at its pinned versions, and adds the matrix to the release's notes and files.
# The job that runs the servers cannot write.
name: Release MCP compatibility
on:
  release:
    types: [published]

permissions: {}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/compat
      - name: Test the pinned versions
        run: bash .github/compat/run.sh record
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: compat
          path: results
          overwrite: true

  notes:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: compat
          path: results
      - name: Add the matrix to the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ github.event.release.tag_name }}
        run: |
          gh release view "$TAG" --json body >release.json
          jq --join-output -L .github/compat --slurpfile release release.json --rawfile table results/matrix.md \
            -f .github/compat/notes.jq results/matrix.json >notes.md
          gh release edit "$TAG" --notes-file notes.md
          gh release upload "$TAG" results/matrix.json results/matrix.html --clobber
