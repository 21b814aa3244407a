// Command clients proves the table of clients that `mcpe2e check` prints. It checks each faulty fixture, lets the
// real clients use it, and fails where the prediction is not what happened. Run it from the repository's root.
package main

import (
	"flag"
	"fmt"
	"log"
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

	var predictions []prediction
	var predicting sync.WaitGroup
	predicting.Go(func() { predictions = inParallel(8, start(fixtures), predict) })
	tested := testedClients()
	agreed := inParallel(len(tested), tested, func(c testedClient) bool {
		trial := c.try(fixtures)
		predicting.Wait()
		return trial.report(fixtures, predictions)
	})
	if slices.Contains(agreed, false) {
		os.Exit(1)
	}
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
