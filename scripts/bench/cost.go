//go:build linux

package main

import (
	"fmt"
	"log"
	"regexp"
	"strconv"
	"strings"
)

// The clients.
const (
	ours = "mcpe2e"
	sdk  = "Go SDK"
	mark = "mcp-go"
	bare = "net/http"
	wrk  = "wrk"
)

const users = "64"

var callsPrinted = regexp.MustCompile(`(\d+) requests`)

func (b *bench) jsonCost()   { b.httpCost("HTTP, JSON replies", "/json") }
func (b *bench) eventsCost() { b.httpCost("HTTP, SSE replies", "/events") }

func (b *bench) httpCost(name, path string) {
	cost := b.compare(name, "echo", []string{b.stub.plain + path}, ours, sdk, mark, bare, wrk)
	b.ratio(name, cost, sdk, 0.4)
	b.ratio(name, cost, mark, 1.0/3)
	b.ratio(name, cost, wrk, 1.5)
}

func (b *bench) stdioCost() {
	b.ratio("stdio", b.compare("stdio", "echo", b.stub.command, ours, sdk), sdk, 1.0/3)
}

func (b *bench) tlsCost() {
	b.compare("HTTPS, JSON replies", "echo", []string{b.stub.secure + "/json"}, ours, sdk, mark, wrk)
}

func (b *bench) schemaCost() {
	b.compare("HTTP, a tool with an output schema", "typed", []string{b.stub.plain + "/json"}, ours, sdk, mark)
}

func (b *bench) ratio(name string, cost map[string]float64, peer string, ceiling float64) {
	b.atMost(name+": CPU a call against "+peer, "%.2f×", cost[ours]/cost[peer], ceiling)
}

// compare lets the clients take turns, so that a change in the machine's speed falls on all alike.
// It gives each one's microseconds of CPU a call.
func (b *bench) compare(name, tool string, target []string, clients ...string) map[string]float64 {
	runs := map[string][]float64{}
	for range b.rounds {
		for _, client := range clients {
			runs[client] = append(runs[client], b.costOf(client, tool, target))
		}
	}
	cost, cells := map[string]float64{}, []string{name}
	for _, client := range []string{ours, sdk, mark, bare, wrk} {
		cell := ""
		if runs[client] != nil {
			cost[client] = median(runs[client])
			cell = fmt.Sprintf("%.1f", cost[client])
		}
		cells = append(cells, cell)
	}
	b.costs = append(b.costs, row(cells...))
	return cost
}

func (b *bench) costOf(client, tool string, target []string) float64 {
	var argv []string
	switch client {
	case ours:
		return b.load(clientCore, "tool="+tool, targetOf(target)).microsACall()
	case wrk:
		argv = []string{"wrk", "-t1", "-c" + users, fmt.Sprint("-d", b.duration.Seconds()), "-s", workFile("wrk.lua"), target[0], "--", tool}
	default:
		peer := map[string]string{sdk: "sdk", mark: "mcp-go", bare: bare}[client]
		argv = append([]string{built("peers"), "-users", users, "-duration", b.duration.String(), "-tool", tool, peer}, target...)
	}
	took := run(clientCore, []string{"SSL_CERT_FILE=" + b.stub.certificate}, argv...)
	printed := callsPrinted.FindSubmatch(took.output)
	if printed == nil || strings.Contains(string(took.output), "Non-2xx") {
		log.Fatalf("%s did not do the work:\n%s", client, took.output)
	}
	return float64(took.cpu.Microseconds()) / must(strconv.ParseFloat(string(printed[1]), 64))
}

// targetOf gives the scripts' variable for a URL or a command.
func targetOf(words []string) string {
	if len(words) == 1 {
		return "target=" + words[0]
	}
	return "target='" + strings.Join(words, "' '") + "'"
}
