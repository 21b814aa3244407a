# Writes a pull request's comment from the matrix. $previous holds the baseline's matrix, or is empty.
# A fork controls both, so every value from them goes through code, name or counts.
include "matrix";

# Like mcpe2e, this compares a result with the same version if the baseline has it, and otherwise with the best of the others.
def failed_in($before):
  . as $now
  | $before | map(select([.server_name, .transport, .gateway] == ($now | [.server_name, .transport, .gateway])))
  | (map(select(.server_version == $now.server_version)) | select(length > 0)) // .
  | length > 0 and all(.error);

def milliseconds: numbers | "\(round) ms";

[$previous[].results[]] as $before
| (.results | map(name)) as $names
| ($before | map(name)) as $earlier_names
| counts, "",
  if $previous == [] then
    "There is no baseline from main, so every failure fails the check.", "",
    section("Failures"; .results[] | select(.error) | failure)
  else
    (.regressions | map(name)) as $regressed
    | [
        section("Regressions"; .regressions[] | "\(name)\(if .experimental then " (experimental)" else "" end): \(.reason | code)"),
        section("Fixed"; .results[] | select(.status == "compatible" and failed_in($before)) | name),
        section("Slower"; .slower[] | select(.failed | not) | "\(name): \(.duration_ms | milliseconds), against \(.previous_ms | milliseconds)"),
        section("Added"; .results[] | select(name | IN($earlier_names[]) | not) | "\(name) is \(if .status == "compatible" and .calls == 0 then "only listed" else .status end | code)"),
        section("Removed"; ($earlier_names - $names)[])
      ] as $changes
    | (if $changes == [] then "Nothing changed since main.", "" else $changes[] end),
      section("Also failing on main"; .results[] | select(.error and (name | IN($regressed[]) | not)) | failure)
  end,
  section("Flaky"; .results[] | select(.flaky) | "\(name) passed only on a retry: \(.flaky_reason | code)")
