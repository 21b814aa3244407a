package run

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"

	"mcpe2e/engine/history/compare"
	"mcpe2e/engine/load/cluster"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/run/servers"
)

func TestASpecKeepsZeroAndInfiniteValuesInJSON(t *testing.T) {
	want := Spec{
		Settings: Settings{Seed: new(int64), MinPassRate: new(float64), Tags: []string{"a,b"}},
		Output:   Output{Baseline: Baseline{Name: new(""), Tolerance: compare.Tolerance{Warn: 0.125, Fail: compare.Rise(math.Inf(1))}}},
	}
	encoded, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got Spec
	if err := json.Unmarshal(encoded, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v from %s", got, err, encoded)
	}
}

func TestWorkersGetTheRunsOptionsAndNothingOfItsMachine(t *testing.T) {
	spec := Spec{
		Settings: Settings{Vars: map[string]string{"size": "9"}, Strict: true},
		Paths:    []string{"private_test.star"},
		Agents:   Agents{Harnesses: []string{"acp=agent --key private"}},
		EnvFiles: []string{"private.env"},
		Servers:  servers.Options{Protocol: "2025-06-18", ConfigFile: "private.json", Replacements: []string{"private"}},
		Cluster:  Cluster{Access: cluster.Access{URL: "nats://private@example.com", Token: "private"}},
		Output:   Output{Notices: Notices{Slack: []string{"https://example.com/private"}}},
	}
	encoded, err := spec.forWorkers(7)
	if err != nil || strings.Contains(string(encoded), "private") {
		t.Fatalf("got %s and %v", encoded, err)
	}
	program := &Program{Language: func() runner.Language { return runner.Language{} }, Masker: new(result.Masker)}
	options, _, err := program.readWorkerSpec(encoded)
	if err != nil || options.Header.Seed != 7 || options.Header.Strict || options.Vars["size"] != "9" || options.Servers.Protocol != "2025-06-18" {
		t.Errorf("got %+v and %v", options, err)
	}
}
