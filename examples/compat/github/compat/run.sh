#!/usr/bin/env bash
# Usage: run.sh gate|record [FLAGS OF COMPAT RUN]
# Runs the registry, compares it with baseline/ if that exists, and writes the results to results/.
# "gate" exits with mcpe2e's verdict. "record" accepts failing servers, and fails only if the run is of no use.
set -euo pipefail

mode=$1
shift

rm -rf results
mkdir results
if [ -e baseline/run.json ]; then
  set -- "$@" --baseline baseline/run.json
  cp baseline/matrix.json results/previous.json
fi

# The log quotes servers, and the runner must not take their text for workflow commands.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
echo "::stop-commands::$resume"
status=0
mcpe2e compat run registry.yaml --retries 2 --json results/run.json \
  --matrix results/matrix.json --matrix results/matrix.md --matrix results/matrix.html "$@" 2>&1 || status=$?
echo "::$resume::"

if [ -e results/matrix.md ]; then cat results/matrix.md >>"$GITHUB_STEP_SUMMARY"; fi

# Exit code 1 means that a server failed, and 3 that one could not be tried, for example because it did not install.
case $mode:$status in
record:[013])
  if ! jq -e '.metadata.run_status != "interrupted" and .summary.compatible > 0' results/matrix.json >/dev/null; then
    echo "::error::The run did not finish, or no server worked, so its results are not used."
    exit 1
  fi
  ;;
*) exit "$status" ;;
esac
