#!/usr/bin/env bash
# Writes or updates the one comment on each open pull request whose head is HEAD_SHA.
# The pull request and the verdict come from GitHub. Only the details come from results/, which a fork controls.
set -euo pipefail

export MARKER='<!-- mcpe2e-compat -->'
here=$(dirname "$0")

previous=results/previous.json
if [ ! -e "$previous" ]; then previous=/dev/null; fi
# GitHub accepts 65,536 characters. Whole lines are left out, since cutting one could open a code span.
details=$(jq -r -L "$here" --slurpfile previous "$previous" -f "$here/comment.jq" results/matrix.json 2>/dev/null |
  awk '(size += length + 1) < 60000') || details="The run left no readable matrix."

verdict=failed
if [ "$CONCLUSION" = success ]; then verdict=passed; fi
printf '%s\n\n' "$MARKER" "## MCP compatibility: $verdict" "$details" "[The run]($RUN_URL) of $HEAD_SHA has the whole matrix." >comment.md

# The event names no pull request if it comes from a fork. One that has a newer commit is left to that commit's run.
numbers=$(gh api --paginate --method GET "repos/$GH_REPO/pulls" --raw-field "head=$HEAD_OWNER:$HEAD_BRANCH" |
  jq '.[] | select(.head.sha == env.HEAD_SHA) | .number')

for number in $numbers; do
  # gh pr comment --edit-last could overwrite another workflow's comment, since all workflows are the same user.
  comment=$(gh api --paginate "repos/$GH_REPO/issues/$number/comments" |
    jq -n 'first([inputs[]][] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id)')
  if [ -n "$comment" ]; then
    gh api --silent --method PATCH "repos/$GH_REPO/issues/comments/$comment" --field body=@comment.md
  else
    gh pr comment "$number" --body-file comment.md
  fi
done
