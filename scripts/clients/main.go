// Command clients proves the table of clients that `mcpe2e check` prints. It checks each faulty fixture, lets the
// real clients use it, and fails where the prediction is not what happened. Run it from the repository's root.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"

	"mcpe2e/engine/mcp/oauth/oauthtest"
)

const sdkModules = ".cache/clients/node_modules"

var (
	binary       = flag.String("mcpe2e", "bin/mcpe2e", "the program whose predictions are tested")
	agentModules = flag.String("agents", "", "test the agents that are installed in this node_modules folder, in place of the SDKs")
	all          = flag.Bool("all", false, "add a fixture for each way to break each member of each result")
	only         = flag.String("run", "", "take only the fixtures whose name matches this regular expression")
	timeout      = flag.Duration("timeout", 10*time.Second, "how long a client waits for an answer")
	serve        = flag.String("serve", "", "serve the fixture of this name on standard input and output")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	fixtures := namedFixtures()
	if *serve != "" {
		(&server{fixture: fixtures[slices.IndexFunc(fixtures, func(f *fixture) bool { return f.name == *serve })]}).serveStdio()
		return
	}
	if *agentModules != "" { // They sign in only with a person at hand.
		fixtures = slices.DeleteFunc(fixtures, func(f *fixture) bool { return f.authorization != "" })
	}
	if *all {
		fixtures = slices.Concat(fixtures, mutations(legacy), mutations(modern))
	}
	wanted, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal("-run: ", err)
	}
	// The first fixture is correct, and the agents' scripted model counts on that.
	fixtures = append(fixtures[:1], slices.DeleteFunc(fixtures[1:], func(f *fixture) bool { return !wanted.MatchString(f.name) })...)

	tested := testedClients()
	trials := try(fixtures, tested)

	// On a busy machine a client may time out on a correct answer, so a difference counts only if it recurs among fewer fixtures.
	again := []*fixture{fixtures[0]}
	for _, f := range fixtures[1:] {
		if slices.ContainsFunc(tested, func(c testedClient) bool { return trials[f].differs(c) }) {
			log.Printf("%s: not as predicted, so it is tried again", f.name)
			again = append(again, f)
		}
	}
	if len(again) > 1 || slices.ContainsFunc(tested, trials[fixtures[0]].differs) {
		*timeout *= 2
		maps.Copy(trials, try(again, tested))
	}

	agreed := true
	for _, client := range tested {
		agreed = client.report(fixtures, trials) && agreed
	}
	if !agreed {
		os.Exit(1)
	}
}

// try checks each fixture and lets each client use it. It ends the program if a client cannot be run.
func try(fixtures []*fixture, tested []testedClient) map[*fixture]trial {
	var predictions []prediction
	var running sync.WaitGroup
	running.Go(func() { predictions = inParallel(8, start(fixtures), predict) })
	errs := make([]error, len(tested))
	outcomes := make([][]outcome, len(tested))
	for i, client := range tested {
		running.Go(func() { outcomes[i], errs[i] = client.use(fixtures) })
	}
	running.Wait()
	if err := errors.Join(errs...); err != nil {
		log.Fatal(err)
	}
	trials := map[*fixture]trial{}
	for i, f := range fixtures {
		trials[f] = trial{f, predictions[i], map[string]outcome{}}
		for j, client := range tested {
			trials[f].outcomes[client.id] = outcomes[j][i]
		}
	}
	return trials
}

// start serves a new copy of each fixture until the program ends, so that no client meets what another has broken.
func start(fixtures []*fixture) (targets []target) {
	routes := http.NewServeMux()
	base := httptest.NewServer(routes).URL
	for i, f := range fixtures {
		t := target{Transport: f.transport, Items: f.items(), Cancels: f.quirk == brokenByCancellation, fixture: f}
		if path := fmt.Sprintf("/%d/mcp", i); f.transport == "stdio" {
			self, _ := os.Executable()
			t.Command = []string{self, "-serve", f.name}
		} else if f.authorization != "" { // Its well-known addresses need an origin of its own.
			t.URL, t.SignsIn = httptest.NewServer(oauthtest.Flawed(f.authorization, &server{fixture: f})).URL+"/mcp", true
		} else {
			t.URL = base + path
			routes.Handle(path, &server{fixture: f})
		}
		targets = append(targets, t)
	}
	return targets
}

// inParallel returns fn of each item, in order, and runs at most n at once.
func inParallel[T, R any](n int, items []T, fn func(T) R) []R {
	results, turns := make([]R, len(items)), make(chan struct{}, n)
	var running sync.WaitGroup
	for i, item := range items {
		turns <- struct{}{}
		running.Go(func() {
			results[i] = fn(item)
			<-turns
		})
	}
	running.Wait()
	return results
}
