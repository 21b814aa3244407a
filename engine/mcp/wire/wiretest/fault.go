package wiretest

import (
	"slices"
	"testing"
	"time"

	"mcpe2e/engine/mcp/wire"
	"mcpe2e/engine/result"
)

// Fault is something that a server does, with the verdict owed to a client that calls echo {"text": "hi"},
// singly or under load. A call that passes gives the text "hi".
type Fault struct {
	// Name is unique. It starts with the transport and a slash.
	Name, Transport string
	Verdict
	// Timeout and MaxMessageBytes are settings that the client needs, if not zero.
	Timeout         time.Duration
	MaxMessageBytes int
	Behaviour
}

// Verdict is how a call must end.
type Verdict struct {
	// Kind is that of the failure, or "" for a pass.
	Kind result.Kind
	// Warns says whether a pass comes with a warning.
	Warns bool
	// Mention is part of the failure's message or stderr, or of a warning.
	Mention string
}

// Faults lists every fault, on each transport where it can occur.
func Faults() []Fault {
	return slices.Concat(
		over(Stdio, messageFaults()), over(HTTP, messageFaults()), over(SSE, messageFaults()),
		over(Stdio, modernFaults()), over(HTTP, modernFaults()),
		over(Stdio, stdioFaults()), over(HTTP, httpFaults()), over(SSE, sseFaults()),
	)
}

func over(transport string, faults []Fault) []Fault {
	for i := range faults {
		faults[i].Name, faults[i].Transport = transport+"/"+faults[i].Name, transport
	}
	return faults
}

// Named finds a fault, such as "stdio/correct". It panics if there is none.
func Named(name string) Fault {
	for _, fault := range Faults() {
		if fault.Name == name {
			return fault
		}
	}
	panic("wiretest: no fault is named " + name)
}

// Start gives the way to a server with the fault, which lasts until the test ends. The transport is left to find out.
func (f Fault) Start(t testing.TB) (server wire.Server) {
	t.Helper()
	switch f.Transport {
	case Stdio:
		server = self(t, faultVariable, f.Name)
	case HTTP:
		server = Serve(t, f.Handler())
	case SSE:
		server = Serve(t, f.SSEHandler())
	}
	server.Timeout, server.MaxMessageBytes = f.Timeout, f.MaxMessageBytes
	return server
}

var passes Verdict

func warns(mention string) Verdict { return Verdict{Warns: true, Mention: mention} }

func fails(kind result.Kind, mention string) Verdict { return Verdict{Kind: kind, Mention: mention} }

func breaks(mention string) Verdict { return fails(result.KindProtocol, mention) }

const (
	call = "tools/call"
	list = "tools/list"
	// hi is the content that the call is owed.
	hi = `"content":[{"type":"text","text":"hi"}]`
)

// on makes a fault that takes over one method.
func on(name string, verdict Verdict, method string, bend func(*Message)) Fault {
	return Fault{Name: name, Verdict: verdict, Behaviour: Behaviour{On: map[string]func(*Message){method: bend}}}
}

// gives makes a fault from methods and their results, in pairs.
func gives(name string, verdict Verdict, pairs ...string) Fault {
	fault := Fault{Name: name, Verdict: verdict, Behaviour: Behaviour{Results: map[string]string{}}}
	for pair := range slices.Chunk(pairs, 2) {
		fault.Results[pair[0]] = pair[1]
	}
	return fault
}

// replies makes a fault that answers a method with these members.
func replies(name string, verdict Verdict, method, members string) Fault {
	return on(name, verdict, method, func(m *Message) { m.Finish(m.Envelope(members)) })
}

func (f Fault) also(method string, bend func(*Message)) Fault {
	f.On[method] = bend
	return f
}

func (f Fault) at(revision string) Fault {
	f.Revision = revision
	return f
}

func (f Fault) impatient() Fault {
	f.Timeout = time.Second
	return f
}

func (f Fault) limited() Fault {
	f.MaxMessageBytes = 10_000
	return f
}
