package main

import "testing"

func TestProxy(t *testing.T) { runArchives(t, "proxy") }
