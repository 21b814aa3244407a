// Command memos is a fast, correct and stateful stdio server, on which the fuzzer is measured.
package main

import (
	"os"

	"mcpe2e/engine/author/fuzz/fuzztest"
)

func main() { fuzztest.Memos("").ServeLines(os.Stdin, os.Stdout) }
