//go:build linux

// Command bench measures mcpe2e beside other clients, and prints the figures as Markdown.
// "make bench" builds what it needs, and runs it at the top of the checkout.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

const page = "docs/performance.md"

var figuresOnPage = regexp.MustCompile(`(?s)(<!-- figures -->\n).*(<!-- /figures -->)`)

type part struct {
	name    string
	measure func(*bench)
}

var parts = []part{
	{"json", (*bench).jsonCost}, {"sse", (*bench).eventsCost}, {"stdio", (*bench).stdioCost},
	{"tls", (*bench).tlsCost}, {"schema", (*bench).schemaCost},
	{"users", (*bench).manyUsers}, {"crowd", (*bench).crowd}, {"memory", (*bench).longRun}, {"cores", (*bench).twoCores}, {"accuracy", (*bench).knownDelay},
	{"start", (*bench).oneCall}, {"cases", (*bench).manyCases}, {"fuzz", (*bench).fuzzRate}, {"mutation", (*bench).mutationRate},
}

// bench holds the settings, and the rows of both tables so far.
type bench struct {
	rounds   int
	duration time.Duration
	stub     stub

	costs, targets []string
	missed         bool
}

func main() {
	log.SetFlags(0)
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	b, all := new(bench), strings.Join(names, ",")
	only := flag.String("only", all, "the parts to run; the page is rewritten only after all")
	flag.IntVar(&b.rounds, "rounds", 9, "runs of each client, of which the median counts")
	seconds := flag.Int("seconds", 2, "the length of each")
	flag.Parse()
	b.duration, b.stub = time.Duration(*seconds)*time.Second, startStub()
	for name := range strings.SplitSeq(*only, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			log.Fatalf("no part is named %q; there are %s", name, all)
		}
		log.Println("measuring", name)
		parts[i].measure(b)
	}
	figures := b.markdown()
	fmt.Print(figures)
	if *only == all {
		text := must(os.ReadFile(page))
		check(os.WriteFile(page, figuresOnPage.ReplaceAll(text, []byte("${1}"+figures+"${2}")), 0o644))
	}
	if b.missed {
		os.Exit(1)
	}
}

// judge adds a row to the table of targets.
func (b *bench) judge(figure, measured, target string, met bool) {
	verdict := "met"
	if !met {
		verdict, b.missed = "**missed**", true
	}
	b.targets = append(b.targets, row(figure, measured, target, verdict))
}

// atMost judges a number against its ceiling. format shows both.
func (b *bench) atMost(figure, format string, measured, ceiling float64) {
	b.judge(figure, fmt.Sprintf(format, measured), "at most "+fmt.Sprintf(format, ceiling), measured <= ceiling)
}

func (b *bench) markdown() string {
	return fmt.Sprintf("Measured on %d cores of %s/%s with %s. CPU times are medians of %d runs of %v.\n",
		runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version(), b.rounds, b.duration) +
		table(b.costs, "µs of client CPU a call", ours, sdk, mark, bare, wrk) + table(b.targets, "figure", "measured", "target", "verdict")
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func table(rows []string, headings ...string) string {
	if len(rows) == 0 {
		return ""
	}
	return "\n" + row(headings...) + strings.Repeat("|---", len(headings)) + "|\n" + strings.Join(rows, "")
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
