# Comments on a pull request after its compatibility run. This is a workflow of its own because a fork's run cannot write.
# It runs only the code of main, and treats that run's results as untrusted data.
name: MCP compatibility comment
on:
  workflow_run:
    workflows: [MCP compatibility]
    types: [completed]

permissions: {}

concurrency: compat-comment-${{ github.event.workflow_run.head_repository.full_name }}-${{ github.event.workflow_run.head_branch }}

jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion != 'cancelled'
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: read
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      # A run that broke early has no results, and its comment must still replace an older "passed".
      - uses: actions/download-artifact@v5
        continue-on-error: true
        with:
          name: compat
          path: results
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}

      - name: Comment
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          CONCLUSION: ${{ github.event.workflow_run.conclusion }}
          RUN_URL: ${{ github.event.workflow_run.html_url }}
          HEAD_SHA: ${{ github.event.workflow_run.head_sha }}
          HEAD_OWNER: ${{ github.event.workflow_run.head_repository.owner.login }}
          HEAD_BRANCH: ${{ github.event.workflow_run.head_branch }}
        run: bash .github/compat/comment.sh
