# Returns a release's notes with the matrix at their end, or in place of the one that an earlier run added.
# $release holds the release, and $table the matrix as Markdown.
include "matrix";

"<!-- mcpe2e-compat -->" as $opening
| "<!-- /mcpe2e-compat -->" as $closing
# The markers count only as whole lines, which a server's text never is.
| ($release[0].body | gsub("\r\n"; "\n") | split("\n")) as $lines
| ($lines | index($opening) // length) as $first
| $lines[:$first] as $before
| ($lines[$first:] | .[(index($closing) // -1) + 1:]) as $after
| $before + [
    $opening, "", "## MCP server compatibility", "", counts, "",
    # GitHub accepts notes of 125,000 characters.
    if ($before + $after + [$table] | join("\n") | length) < 120000
    then "<details><summary>The matrix</summary>", "", ($table | sub("^# .*\n+"; "")), "</details>"
    else "The matrix is attached as `matrix.html`."
    end,
    "", $closing
  ] + $after
| join("\n")
