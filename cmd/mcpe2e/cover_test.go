package main

import "os"

// coverFolder is where every process writes its coverage counters. make cover sets it through the linker,
// because servers and the web app's runs start with an environment that lacks GOCOVERDIR.
var coverFolder string

func init() {
	if coverFolder != "" {
		// A sandbox hides the folder, and the runtime's complaint would end up in the server's stderr.
		if _, err := os.Stat(coverFolder); err != nil {
			coverFolder = os.TempDir()
		}
		_ = os.Setenv("GOCOVERDIR", coverFolder)
	}
}
