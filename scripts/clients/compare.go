package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"mcpe2e/engine/mcp/clients"
	"mcpe2e/engine/result"
)

// testedClient is a row of the table, with the real program behind it.
type testedClient struct {
	id    string
	drive driver
	// manifest is the file that pins it, and pin the text there, with %s for the version.
	manifest, pin string
	// provider is the row of the API that an agent sends tools' definitions to.
	provider string
}

func testedClients() []testedClient {
	const sdks, agents = "scripts/clients/package.json", "scripts/harness/npm/package.json"
	if *agentModules != "" {
		return []testedClient{
			{"claude-code", claudeCode.drive, agents, `"@anthropic-ai/claude-code": "%s"`, "anthropic"},
			{"codex", codex.drive, agents, `"@openai/codex": "%s"`, "openai"},
			{"gemini-cli", geminiCLI.drive, agents, `"@google/gemini-cli": "%s"`, "gemini"},
		}
	}
	return []testedClient{
		{"typescript", program("node", "scripts/clients/client.cjs", "1"), sdks, `"@modelcontextprotocol/sdk": "%s"`, ""},
		{"typescript-2", program("node", "scripts/clients/client.cjs", "2"), sdks, `"@modelcontextprotocol/client": "%s"`, ""},
		{"python", program(".cache/real/python/bin/python", "scripts/clients/client.py"), "scripts/real/requirements.txt", "\nmcp==%s\n", ""},
		{"go", goSDK, "go.mod", "modelcontextprotocol/go-sdk v%s\n", ""},
	}
}

// use lets the client use a new copy of each fixture.
func (c testedClient) use(fixtures []*fixture) ([]outcome, error) {
	row := clients.All()[slices.IndexFunc(clients.All(), func(row clients.Client) bool { return row.ID == c.id })]
	if manifest, _ := os.ReadFile(c.manifest); !strings.Contains(string(manifest), fmt.Sprintf(c.pin, row.Version)) {
		return nil, fmt.Errorf("%s: rules.yaml names version %s, and %s does not", c.id, row.Version, c.manifest)
	}
	outcomes, err := c.drive.orWithClientID(start(fixtures))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.id, err)
	}
	return outcomes, nil
}

// trial is what mcpe2e predicted for one fixture, and what happened to each client, by its id.
type trial struct {
	fixture *fixture
	prediction
	outcomes map[string]outcome
}

func (t trial) verdict(c testedClient) result.Support {
	return cmp.Or(t.verdicts[c.id].Verdict, result.Unknown)
}

// difference says how the prediction for a client was wrong, or returns "". For an SDK, an unknown verdict on a named fixture is wrong.
func (t trial) difference(c testedClient) string {
	if t.err != nil {
		return t.err.Error()
	}
	verdict, happened := t.verdict(c), t.outcomes[c.id]
	if happened.passedOn && t.verdicts[c.provider].Verdict != result.Works {
		happened = outcome{Verdict: result.Unknown, Detail: "it passes on what its provider may refuse"}
	}
	if verdict == happened.Verdict || verdict == result.Unknown && (c.provider != "" || t.fixture.isMutation) {
		return ""
	}
	var rules []string
	for _, finding := range t.verdicts[c.id].Findings {
		rules = append(rules, finding.Rule)
	}
	return fmt.Sprintf("predicted %s %v, but it %s: %s", verdict, rules, happened.Verdict, result.Shorten(strings.Join(strings.Fields(happened.Detail), " "), 160))
}

func (t trial) differs(c testedClient) bool {
	return t.difference(c) != ""
}

// report prints each difference and a summary, and returns whether there was no difference.
func (c testedClient) report(fixtures []*fixture, trials map[*fixture]trial) bool {
	var wrong int
	right := map[result.Support]int{}
	for _, f := range fixtures {
		if difference := trials[f].difference(c); difference != "" {
			wrong++
			log.Printf("%s, %s: %s", c.id, f.name, difference)
		} else {
			right[trials[f].verdict(c)]++
		}
	}
	log.Printf("%s: %d fixtures: %d as predicted (%d works, %d degraded, %d breaks), %d unknown, %d not as predicted",
		c.id, len(fixtures), len(fixtures)-right[result.Unknown]-wrong, right[result.Works], right[result.Degraded], right[result.Breaks], right[result.Unknown], wrong)
	return wrong == 0
}
