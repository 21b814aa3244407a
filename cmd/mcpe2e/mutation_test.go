package main

import "testing"

func TestMutation(t *testing.T) {
	t.Parallel()
	runArchives(t, "mutation")
}
