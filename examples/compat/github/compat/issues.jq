# Decides what happens to each server's issue, from the night's matrix and the pages of existing issues in $pages.
# It returns a list of {action, server, number, body, comment}, where action is create, reopen, update or close.
include "matrix";

def marker: "<!-- mcpe2e-compat: \(.) -->";

# Takes one server's results.
def body:
  [
    (.[0].server_name | marker), "",
    "[The last nightly run](\(env.RUN_URL)) found the following. Each run rewrites this text, and closes the issue once the server passes.", "",
    (.[0].maintainer // empty | select(. != "") | "Its maintainer is \(code).", ""),
    section("Failures"; .[] | select(.error) | failure + ". The likely side is \(.error.side | code)."),
    section("Flaky"; .[] | select(.flaky) | "\(name) passed only on a retry: \(.flaky_reason | code)"),
    section("The end of its stderr"; first(.[].error.stderr | arrays)[-10:][] | code),
    "To repeat the test, run `mcpe2e compat run registry.yaml --latest --only \(.[0].server_name)`."
  ] | join("\n");

# A slowdown is a regression too, but the next night's baseline is as slow, so nothing could tell when it has ended.
(if .metadata.baseline then .regressions | map(select(.status != "compatible")) else .results | map(select(.error)) end) as $new
| [$pages[][] | select(.pull_request | not)] as $issues
| .results | group_by(.server_name) | map(
    .[0].server_name as $server
    | ($issues | map(select(.body // "" | startswith($server | marker))) | min_by(.number)) as $issue
    | (any(.error) and any($new[]; .server_name == $server)) as $is_new
    | {server: $server, number: $issue.number, body: body} + (
        if $is_new and $issue == null then {action: "create"}
        elif $is_new and $issue.state == "closed" then {action: "reopen", comment: "It fails again in [this run](\(env.RUN_URL))."}
        elif $issue.state != "open" then empty
        elif $is_new then {action: "update", comment: "It has a new failure in [this run](\(env.RUN_URL))."}
        elif any(.error or .flaky) then {action: "update"}
        elif any(.status == "compatible") then
          {action: "close", comment: ("\(map(select(.status == "compatible") | name) | join(", ")) passed in [this run](\(env.RUN_URL))."
            + if any(.unset_secrets) then " The calls that need a secret were not made." else "" end)}
        else empty
        end)
  )
