#!/usr/bin/env bash
# Keeps one issue for each server that began to fail, from results/matrix.json. issues.jq decides what to do.
set -euo pipefail

here=$(dirname "$0")
label=compatibility

# This list is up to date, which a search for the marker may not be. Closed issues are in it, so that they are reopened.
gh api --paginate --method GET "repos/$GH_REPO/issues" --raw-field 'creator=github-actions[bot]' --raw-field state=all --raw-field per_page=100 >issues.json
jq -L "$here" --slurpfile pages issues.json -f "$here/issues.jq" results/matrix.json >plan.json

new=$(jq 'map(select(.action | IN("create", "reopen"))) | length' plan.json)
if [ "$new" -gt "$MAX_NEW_ISSUES" ]; then
  echo "::error::$new servers began to fail at once, which suggests an outage, so no issue was changed. If they are broken, raise MAX_NEW_ISSUES."
  exit 1
fi
if [ "$new" -gt 0 ]; then
  gh label create "$label" --force --color D93F0B --description "An MCP server fails the nightly run"
fi

field() { jq -r ".$1 // empty" <<<"$entry"; }

jq -c '.[]' plan.json | while read -r entry; do
  field body >body.md
  action=$(field action) number=$(field number) comment=$(field comment)
  case $action in
  create) gh issue create --title "MCP server $(field server) fails the nightly run" --label "$label" --body-file body.md ;;
  close) gh issue close "$number" --comment "$comment" ;;
  reopen)
    gh issue edit "$number" --body-file body.md
    gh issue reopen "$number" --comment "$comment"
    ;;
  update)
    gh issue edit "$number" --body-file body.md
    if [ -n "$comment" ]; then gh issue comment "$number" --body "$comment"; fi
    ;;
  esac
done
