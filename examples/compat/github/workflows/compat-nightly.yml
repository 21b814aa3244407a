# Tests the newest version of every server, publishes the site, and keeps an issue for each server that began to fail.
# A failing server does not fail this workflow. The job that runs the servers cannot write.
name: Nightly MCP compatibility
on:
  schedule:
    - cron: "41 2 * * *"
  workflow_dispatch:

permissions: {}

concurrency: compat-nightly

jobs:
  test:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      actions: read
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/compat

      # Only a night whose jobs all passed is a baseline, so a failure stays new until it has its issue.
      - name: Fetch the baseline
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: bash .github/compat/baseline.sh compat-nightly.yml

      # Packages are not cached, so that a new release of a server's dependency is tested too.
      - name: Test the newest versions
        env:
          # Add the variables that the registry's entries and channels name here.
          SLACK_WEBHOOK: ${{ secrets.SLACK_WEBHOOK }}
        run: bash .github/compat/run.sh record --latest --check ${SLACK_WEBHOOK:+--notify-slack=env:SLACK_WEBHOOK}

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: compat
          path: results
          overwrite: true

  issues:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: compat
          path: results
      - name: Open, update and close issues
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          RUN_URL: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
          MAX_NEW_ISSUES: "20"
        run: bash .github/compat/issues.sh

  site:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/compat
      - uses: actions/download-artifact@v5
        with:
          name: compat
          path: results
      - uses: actions/configure-pages@v5
        id: pages

      # The history is kept in a branch, since caches and artifacts expire.
      - name: Add the night to the site
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
        run: |
          git worktree add --detach site
          existing=$(git ls-remote --heads origin compat-site)
          if [ -n "$existing" ]; then
            git -C site fetch --depth 1 origin compat-site
            git -C site switch --detach FETCH_HEAD
          else
            git -C site switch --orphan compat-site
          fi
          mcpe2e compat site results/matrix.json --out site --base-url "$BASE_URL"
          git -C site add --all
          git -C site -c 'user.name=github-actions[bot]' -c 'user.email=41898282+github-actions[bot]@users.noreply.github.com' \
            commit --allow-empty --message "Add the results of run $GITHUB_RUN_ID"
          git -C site push origin HEAD:refs/heads/compat-site

      - uses: actions/upload-pages-artifact@v4
        with:
          name: site-${{ github.run_attempt }}
          path: site
      - uses: actions/deploy-pages@v4
        id: deploy
        with:
          artifact_name: site-${{ github.run_attempt }}
