package script

import (
	"fmt"
	"testing"
)

// BenchmarkLint lints files that each have an unused helper. The time for each file should not grow with their number.
func BenchmarkLint(b *testing.B) {
	for _, files := range []int{300, 3000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			compiler := &Compiler{ReadFile: func(string) ([]byte, error) { return []byte("def unused(client):\n    client.call('a')\n"), nil }}
			var programs []*Program
			for i := range files {
				program, err := compiler.Compile(fmt.Sprintf("%d_test.star", i))
				if err != nil {
					b.Fatal(err)
				}
				programs = append(programs, program)
			}
			for b.Loop() {
				if found := Lint(programs, func(string) bool { return true }); len(found) != files {
					b.Fatalf("found %d unused helpers, want %d", len(found), files)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*files), "ns/file")
		})
	}
}
