# Helpers for turning a JSON matrix into Markdown.

# Sets any value as a short code span on one line, where no markup, link or mention is live.
def code:
  tostring | .[:300] | gsub("[[:cntrl:]\u2028\u2029]+"; " ") | gsub("`"; "'") | "` \(.) `";

# Names a result as mcpe2e does, for example git@1.2.0/stdio/gateway.
def name:
  [([.server_name, .server_version] | map(select(. != "")) | join("@")), .transport, .gateway // empty] | join("/") | code;

# Returns a heading over a list, or nothing for an empty one. Twenty lines a list keep a comment within GitHub's limit.
def section($title; lines):
  [lines] | select(length > 0)
  | "### \($title)", "", (.[:20][] | "- \(.)"), (select(length > 20) | "- and \(length - 20) more"), "";

def counts:
  .summary | map_values(numbers)
  | "Servers: \(.called) called and compatible, \(.listed_only) only listed, \(.partial) partial, \(.incompatible) incompatible, \(.skipped) skipped.";

# Describes a result that has an error.
def failure:
  "\(name) is \(.status | code) at \(.error.phase | code): \(.error.message | code)";
