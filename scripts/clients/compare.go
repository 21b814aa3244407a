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

// trial is what happened to one client with each fixture.
type trial struct {
	testedClient
	outcomes []outcome
	err      error
}

func (c testedClient) try(fixtures []*fixture) trial {
	row := clients.All()[slices.IndexFunc(clients.All(), func(row clients.Client) bool { return row.ID == c.id })]
	if manifest, _ := os.ReadFile(c.manifest); !strings.Contains(string(manifest), fmt.Sprintf(c.pin, row.Version)) {
		return trial{testedClient: c, err: fmt.Errorf("rules.yaml names version %s, and %s does not", row.Version, c.manifest)}
	}
	outcomes, err := c.drive.orWithClientID(start(fixtures))
	return trial{c, outcomes, err}
}

// report prints each difference and a summary, and returns whether there was no difference. For an SDK, an unknown
// verdict on a named fixture is one.
func (t trial) report(fixtures []*fixture, predictions []prediction) bool {
	if t.err != nil {
		log.Printf("%s: %v", t.id, t.err)
		return false
	}
	var unknown, wrong int
	agreed := map[result.Support]int{}
	for i, f := range fixtures {
		predicted, happened := predictions[i].verdicts[t.id], t.outcomes[i]
		if happened.passedOn && predictions[i].verdicts[t.provider].Verdict != result.Works {
			happened = outcome{Verdict: result.Unknown, Detail: "it passes on what its provider may refuse"}
		}
		switch verdict := cmp.Or(predicted.Verdict, result.Unknown); {
		case predictions[i].err != nil:
			wrong++
			log.Printf("%s: %v", f.name, predictions[i].err)
		case verdict == result.Unknown && (t.provider != "" || f.isMutation):
			unknown++
		case verdict == happened.Verdict:
			agreed[verdict]++
		default:
			wrong++
			var rules []string
			for _, finding := range predicted.Findings {
				rules = append(rules, finding.Rule)
			}
			log.Printf("%s, %s: predicted %s %v, but it %s: %s", t.id, f.name, verdict, rules, happened.Verdict, result.Shorten(strings.Join(strings.Fields(happened.Detail), " "), 160))
		}
	}
	log.Printf("%s: %d fixtures: %d as predicted (%d works, %d degraded, %d breaks), %d unknown, %d not as predicted",
		t.id, len(fixtures), len(fixtures)-unknown-wrong, agreed[result.Works], agreed[result.Degraded], agreed[result.Breaks], unknown, wrong)
	return wrong == 0
}
