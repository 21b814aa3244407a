package registry

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/text/lazy"
	"mcpe2e/engine/text/suggest"
)

// An installer is handed these, so they must be neither an option, a path, a URL nor a range.
var (
	packageNames = map[Installer]func() *regexp.Regexp{
		Npx:    lazy.Regexp(`^(@[A-Za-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*$`),
		Pip:    lazy.Regexp(`^[A-Za-z0-9][\w.-]*(\[[\w,-]+\])?$`),
		Docker: lazy.Regexp(`^[a-z0-9][a-z0-9.-]*(:\d+/)?[a-z0-9._/-]*$`),
	}
	exactVersions = map[Installer]func() *regexp.Regexp{
		Npx:    lazy.Regexp(`^\d+\.\d+\.\d+([+-][\w.+-]+)?$`),
		Pip:    lazy.Regexp(`^\d[\w.+!]*$`),
		Docker: lazy.Regexp(`^\w[\w.-]*$`),
		Local:  lazy.Regexp(`^\w[\w.+-]*$`),
	}
	variableName = lazy.Regexp(`^[A-Za-z_]\w*$`)
)

// IsExact reports whether a version names one release.
func (i Installer) IsExact(version string) bool { return exactVersions[i]().MatchString(version) }

var (
	transports   = []string{Stdio, "http", "sse", "streamable-http", "streamable_http", "streamablehttp", "websocket", "ws"}
	defaultPaths = map[string]string{"http": "/mcp", "sse": "/sse", "websocket": "/ws"}
)

// readServer takes the names of the services that the registry starts.
func readServer(entry node, services []string) *Server {
	field := entry.fields("name", "description", "repository", "package", "install", "version", "versions", "command", "args",
		"transports", "serve", "category", "popularity", "tier", "maintainer", "env_vars", "requires_service", "memory_mb", "skip", "test_config",
		"experimental", "network", "retries", "channel")
	server := &Server{
		Name: field("name").trimmed(),
		About: About{
			Description: field("description").trimmed(), Repository: field("repository").trimmed(), Package: field("package").trimmed(),
			Category: field("category").trimmed(), Popularity: field("popularity").trimmed(), Maintainer: field("maintainer").trimmed(),
			Tier:         cmp.Or(field("tier").choice(Tiers, "tiers"), Tiers[len(Tiers)-1]),
			Experimental: field("experimental").yes(), Network: field("network").yes(),
		},
		Install:  Installer(field("install").choice([]string{string(Npx), string(Pip), string(Docker), string(Local)}, "installers")),
		MemoryMB: int(math.Ceil(field("memory_mb").positive())), Channel: readChannel(field("channel")),
	}
	server.Command = server.readArguments(field("command"), nil)
	server.Args = server.readArguments(field("args"), server.Command)
	server.Env = server.markValues(field("env_vars"), readVariables(field("env_vars")))
	if field("retries").given() {
		server.Retries = new(readRetries(field("retries")))
	}
	if !Name.MatchString(server.Name) {
		field("name").mistake("got %q, want up to 80 letters, digits, dots, dashes and underscores", server.Name)
	}
	if address, err := url.Parse(server.Repository); server.Repository != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
		field("repository").mistake("want an http or https URL")
	}
	if skip := field("skip"); !skip.saysNo() {
		server.Skip = skip.trimmed()
	}
	if required := field("requires_service"); !required.saysNo() {
		server.Services = required.texts()
	}
	if server.Network && len(server.Services) > 0 {
		field("network").mistake("a server with network cannot have requires_service, since the service would listen on this machine's ports")
	}
	// A service that is not defined skips the server, which a slip must not do.
	for _, name := range server.Services {
		if nearest := suggest.Nearest(name, services); nearest != "" && !slices.Contains(services, name) {
			field("requires_service").mistake("%q is not among the services", name).hint(fmt.Sprintf("did you mean %q? If not, give the entry a skip: in its place", nearest))
		}
	}
	server.readPackage(field)
	server.readTransports(field("transports"), field("serve"))
	server.readTests(field("test_config"))
	return server
}

func (s *Server) readPackage(field func(string) node) {
	switch {
	case !field("install").given():
		field("install").mistake("it is missing; want npx, pip, docker or local")
		return
	case s.Install == "":
		return
	case s.Install == Local && len(field("command").items()) == 0:
		field("command").mistake("a local server needs one")
	case s.Install != Local && !packageNames[s.Install]().MatchString(s.Package):
		field("package").mistake("got %q, want the name of a package for %s, without its version", s.Package, s.Install)
	}
	for _, version := range append(field("version").items(), field("versions").items()...) {
		switch text := version.trimmed(); {
		case !s.Install.IsExact(text):
			version.mistake("got %q, want one exact version", text).hint("compat run --latest tries the newest")
		case slices.Contains(s.Versions, text):
			version.mistake("%s is given twice", text)
		}
		s.Versions = append(s.Versions, version.trimmed())
	}
	if len(s.Versions) == 0 {
		if s.Versions = []string{""}; s.Install != Local {
			field("version").mistake("it is missing, and a package must be pinned")
		}
	}
}

// readWords reads a list of words, or a line of them as a shell would split it.
func readWords(n node) []string {
	if _, isList := n.tree.(*ast.SequenceNode); isList || !n.given() {
		return n.texts()
	}
	words, err := serverconfig.SplitCommand(n.text())
	if err != nil {
		n.mistake("%v", err)
	}
	return words
}

// readVariables reads a mapping, or a list of NAME=VALUE and of names, which get a dummy value.
func readVariables(n node) map[string]string {
	variables := map[string]string{}
	set := func(at node, name, value string, hasValue bool) {
		if !variableName().MatchString(name) {
			at.mistake("%q is not the name of a variable", name)
		}
		if variables[name] = value; !hasValue {
			variables[name] = DummyCredential
		}
	}
	for _, item := range n.items() {
		if !item.isMapping() {
			name, value, hasValue := strings.Cut(item.text(), "=")
			set(item, name, value, hasValue)
			continue
		}
		for name, value := range item.entries() {
			set(value, name, value.text(), value.given())
		}
	}
	return variables
}

func (s *Server) readTransports(listed, serve node) {
	for _, item := range listed.items() {
		transport := item.choice(transports, "transports")
		if strings.HasPrefix(transport, "streamable") {
			transport = "http"
		} else if transport == "ws" {
			transport = "websocket"
		}
		if transport != "" && !slices.Contains(s.Transports, transport) {
			s.Transports = append(s.Transports, transport)
		}
	}
	if len(s.Transports) == 0 {
		s.Transports = []string{Stdio}
	}
	s.Serve = map[string]Serving{}
	ways := serve.fields("http", "sse", "websocket")
	for transport, path := range defaultPaths {
		way := ways(transport)
		if !way.given() {
			continue
		}
		field := way.fields("args", "env_vars", "path", "headers")
		headers := map[string]string{}
		for name, value := range field("headers").entries() {
			headers[name] = value.trimmed()
		}
		s.Serve[transport] = Serving{
			Args: s.readArguments(field("args"), slices.Concat(s.Command, s.Args)), Env: s.markValues(field("env_vars"), readVariables(field("env_vars"))),
			Path: cmp.Or(field("path").trimmed(), path), Headers: s.markValues(field("headers"), headers),
		}
		if !strings.HasPrefix(s.Serve[transport].Path, "/") {
			field("path").mistake("want one that starts with /")
		}
		if !slices.Contains(s.Transports, transport) {
			way.mistake("transports does not list it")
		}
		serving := s.Serve[transport]
		words := slices.Concat(s.Command, s.Args, serving.Args, slices.Collect(maps.Values(s.Env)), slices.Collect(maps.Values(serving.Env)))
		if !strings.Contains(strings.Join(words, " "), "{port}") {
			way.mistake("nothing tells the server its port").hint(`put "{port}", in quotes, in its args or env_vars`)
		}
	}
}

func (s *Server) readTests(config node) {
	field := config.fields("timeout_seconds", "expected_tools", "expected_resources", "sample_tools")
	s.Timeout = time.Duration(field("timeout_seconds").positive() * float64(time.Second))
	s.ExpectedTools, s.ExpectedResources = field("expected_tools").texts(), field("expected_resources").texts()
	for _, item := range field("sample_tools").items() {
		part := item.fields("name", "args", "setup", "expect", "without_secrets")
		sample := Sample{Name: part("name").trimmed(), Args: json.RawMessage("{}"), Setup: part("setup").trimmed(), Expect: part("expect").text()}
		sample.WithoutSecrets = part("without_secrets").yes()
		if sample.Name == "" {
			part("name").mistake("a sample needs the name of its tool")
		}
		if args := part("args"); args.isMapping() {
			sample.Args = args.json()
		} else if args.given() {
			args.mistake("want a mapping of the tool's arguments")
		}
		if _, err := regexp.Compile(sample.Expect); err != nil {
			part("expect").mistake("%v", err)
		}
		s.Samples = append(s.Samples, sample)
	}
}
