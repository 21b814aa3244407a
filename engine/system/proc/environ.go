package proc

import (
	"maps"
	"os"
	"slices"
	"strings"
)

// What launchers such as npx, uvx and docker need. Names are compared in upper case.
var (
	launcherNames = strings.Fields(`
		PATH HOME USER LOGNAME SHELL TERM LANG LANGUAGE TZ TMPDIR TEMP TMP
		APPDATA LOCALAPPDATA HOMEDRIVE HOMEPATH USERNAME USERPROFILE SYSTEMDRIVE SYSTEMROOT WINDIR COMSPEC PATHEXT
		PROGRAMFILES PROGRAMFILES(X86) PROGRAMDATA PROCESSOR_ARCHITECTURE
		HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY
		SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE
		VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION NVM_DIR VOLTA_HOME PNPM_HOME BUN_INSTALL DENO_DIR
		JAVA_HOME DOTNET_ROOT CARGO_HOME RUSTUP_HOME
		GOPATH GOROOT GOCACHE GOMODCACHE GOPROXY GOPRIVATE GONOSUMDB GOSUMDB GOFLAGS GOTOOLCHAIN
		DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG DOCKER_CERT_PATH DOCKER_TLS_VERIFY`)
	launcherPrefixes = strings.Fields("LC_ XDG_ NPM_CONFIG_ YARN_ COREPACK_ PIP_ PIPX_ UV_ ASDF_ MISE_")
	// credentialWords keep out the likes of UV_PUBLISH_TOKEN, which a prefix would let in.
	credentialWords = strings.Fields("TOKEN PASSWORD SECRET AUTH")
)

// Environ gives a child's environment: extra, over what launchers need of ours, or over all of ours.
func Environ(inherit bool, extra map[string]string) []string {
	env := []string{}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if _, replaced := extra[name]; !replaced && (inherit || launcherNeeds(strings.ToUpper(name))) {
			env = append(env, entry)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		env = append(env, name+"="+extra[name])
	}
	return env
}

func launcherNeeds(name string) bool {
	return slices.Contains(launcherNames, name) ||
		slices.ContainsFunc(launcherPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) &&
			!slices.ContainsFunc(credentialWords, func(word string) bool { return strings.Contains(name, word) })
}
