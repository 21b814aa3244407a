# Sums a Go coverage profile by package. Packages that only serve tests, such as wiretest, are left out.
NR > 1 {
	package = $1
	sub(/\/[^\/]*$/, "", package)
	if (package ~ /test$/ && package !~ /loadtest$/) next
	statements[package] += $2
	covered[package] += $3 > 0 ? $2 : 0
}
END {
	row = "%5.1f%%  %5d of %5d  %s\n"
	for (package in statements) {
		if (statements[package] == 0) continue
		printf row, 100 * covered[package] / statements[package], covered[package], statements[package], package | "sort -n"
		all += statements[package]
		reached += covered[package]
	}
	close("sort -n")
	printf row, 100 * reached / all, reached, all, "overall"
}
