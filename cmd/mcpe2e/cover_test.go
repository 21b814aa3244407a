package main

import "os"

// coverFolder is where every process writes its coverage counters. make cover sets it through the linker,
// because servers and the web app's runs start with an environment that lacks GOCOVERDIR.
var coverFolder string

func init() {
	if coverFolder != "" {
		_ = os.Setenv("GOCOVERDIR", coverFolder)
	}
}
