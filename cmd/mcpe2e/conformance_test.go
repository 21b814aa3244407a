package main

import "testing"

func TestCheck(t *testing.T) { runArchives(t, "check") }
