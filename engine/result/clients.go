package result

// Support says how well a client will work with a server.
type Support string

// The verdicts on a client.
const (
	// Works means that no finding is known to trouble the client, and none is in doubt.
	Works Support = "works"
	// Degraded means that the client can use the server, but loses something, such as a tool or part of an answer.
	Degraded Support = "degraded"
	// Unknown means that nobody has verified what a finding does to the client, or that checks did not run.
	Unknown Support = "unknown"
	// Breaks means that the client refuses the server, one of its lists or one of its answers.
	Breaks Support = "breaks"
)

// Clients is what `mcpe2e check` predicts for real clients and model providers.
type Clients struct {
	// Called is set if a tool was called. Otherwise the verdicts say nothing of tools' answers.
	Called   bool            `json:"called"`
	Verdicts []ClientVerdict `json:"verdicts"`
}

// ClientVerdict is the prediction for one client or provider.
type ClientVerdict struct {
	// Client is the name that --client takes.
	Client string `json:"client"`
	Name   string `json:"name"`
	// Version is the one that was tested. A provider has none.
	Version string  `json:"version,omitempty"`
	Verdict Support `json:"verdict"`
	// Findings are those that keep the verdict from being Works, worst first.
	Findings []ClientFinding `json:"findings"`
}

// ClientFinding is what one finding of a check does to one client.
type ClientFinding struct {
	// Rule is the kind of finding, and Check the test that made it.
	Rule    string  `json:"rule"`
	Check   string  `json:"check,omitempty"`
	Message string  `json:"message"`
	Effect  Support `json:"effect"`
	// Source says how the effect is known, and Seen in which version of the client, or when.
	Source string `json:"source,omitempty"`
	Seen   string `json:"seen,omitempty"`
	// Also names clients that have no verdict of their own, and are reported to have trouble with the finding.
	Also []string `json:"also,omitempty"`
}
