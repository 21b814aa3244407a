#!/usr/bin/env bash
# Usage: baseline.sh WORKFLOW_FILE
# Downloads the results of that workflow's last successful run on main to baseline/, if they still exist.
# An error from GitHub fails the step, so that an outage cannot turn the comparison off.
set -euo pipefail

rm -rf baseline

# A pull request from a fork's main branch also counts as a run on "main", so the event must be checked too.
run=$(gh run list --workflow "$1" --branch main --status success --limit 100 --json databaseId,event |
  jq 'first(.[] | select(.event | IN("push", "schedule", "workflow_dispatch")) | .databaseId)')

artifact=
if [ -n "$run" ]; then
  artifact=$(gh api "repos/$GH_REPO/actions/runs/$run/artifacts" | jq '.artifacts[] | select(.name == "compat" and (.expired | not)) | .id')
fi

if [ -n "$artifact" ]; then
  gh run download "$run" --name compat --dir baseline
else
  echo "::notice::There is no baseline: $1 has not passed on main yet, or its results have expired."
fi
