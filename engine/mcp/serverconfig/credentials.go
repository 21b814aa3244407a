package serverconfig

import (
	"encoding/base64"
	neturl "net/url"
	"slices"
	"strings"

	"mcpe2e/engine/text/lazy"
)

// Masking hides a value wherever it appears, so one that is too short would garble every report.
const (
	shortestSecret = 6
	// shortestTokenAsUser tells https://TOKEN@host from a user's name.
	shortestTokenAsUser = 20
)

var (
	camelHump = lazy.Regexp(`([a-z])([A-Z])`)
	// credentialName and aboutCredential match names in snake case.
	credentialName  = lazy.Regexp(`(token|secret|password|passwd|passphrase|apikey|accesskey|privatekey|credentials?|authorization|cookie)(_|\d|$)|(^|_)(key|auth|pass|pwd|pat|jwt|bearer|sig|signature)(_|\d|$)`)
	aboutCredential = lazy.Regexp(`_(url|uri|endpoint|host|server|port|file|path|dir|id|name|user|username|type|mode|method|provider|scopes?|prefix|env|var|limit|ttl|timeout|region)$`)

	setting  = lazy.Regexp(`(?i)^(true|false|enabled|disabled|required|optional|default|bearer|oauth2|api[-_]?key)$|^\$\{[^}]*\}$`)
	filePath = lazy.Regexp(`^(~|\.\.?)[/\\]|^[A-Za-z]:[/\\]|^/([a-z][a-z.]*|Users|Volumes|Library)/`)
	scheme   = lazy.Regexp(`(?i)^(bearer|basic|token|bot|api-?key) +`)

	userInfo  = lazy.Regexp(`://([^:/?#@\s]*)(?::([^/?#\s]*))?@`)
	pairName  = lazy.Regexp(`([\w.-]+)["']?\s*[=:]\s*["']?`)
	pairValue = lazy.Regexp(`^[^\s"'&;]+`)
)

// Credentials finds the values to mask in a server's definition: those of variables, headers and
// arguments whose names look like credentials, and passwords and keys in URLs. The list is sorted.
func Credentials(env, headers map[string]string, args []string, url string) []string {
	found := embeddedSecrets(url)
	for _, table := range []map[string]string{env, headers} {
		for name, value := range table {
			found = append(found, namedSecrets(name, value)...)
		}
	}
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if !joined && strings.HasPrefix(arg, "-") && i+1 < len(args) && !strings.HasPrefix(args[i+1], "--") {
			value = args[i+1]
		}
		if !strings.ContainsAny(name, " :/") {
			found = append(found, namedSecrets(name, value)...)
		}
		found = append(found, embeddedSecrets(arg)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// NamesCredential reports whether the name of a variable, header or flag is that of a credential.
func NamesCredential(name string) bool {
	name = strings.ToLower(notInName().ReplaceAllString(camelHump().ReplaceAllString(name, "${1}_$2"), "_"))
	return credentialName().MatchString(name) && !aboutCredential().MatchString(name)
}

func namedSecrets(name, value string) []string {
	found := embeddedSecrets(value)
	if !NamesCredential(name) {
		return found
	}
	if strings.EqualFold(name, "cookie") {
		for cookie := range strings.SplitSeq(value, ";") {
			_, content, _ := strings.Cut(cookie, "=")
			found = append(found, CookieSecrets(content)...)
		}
	}
	return append(found, secretParts(value)...)
}

// CookieSecrets returns what to mask of a cookie's value: the value, and its decoded form if it is percent-encoded.
func CookieSecrets(value string) []string {
	found := secretParts(value)
	if plain, err := neturl.PathUnescape(value); err == nil && plain != value {
		found = append(found, secretParts(plain)...)
	}
	return found
}

// embeddedSecrets looks inside text: a URL, a connection string, a header line or JSON.
func embeddedSecrets(text string) []string {
	var written []string
	for _, match := range userInfo().FindAllStringSubmatch(text, -1) {
		if written = append(written, match[2]); len(match[1]) >= shortestTokenAsUser {
			written = append(written, match[1])
		}
	}
	for _, match := range pairName().FindAllStringSubmatchIndex(text, -1) {
		if NamesCredential(text[match[2]:match[3]]) && !strings.HasSuffix(text[:match[0]], "/") {
			rest := text[match[1]:]
			written = append(written, pairValue().FindString(rest[len(scheme().FindString(rest)):]))
		}
	}
	var found []string
	for _, value := range written {
		found = append(found, secretParts(value)...)
		if plain, err := neturl.PathUnescape(value); err == nil {
			found = append(found, secretParts(plain)...)
		}
	}
	return found
}

// secretParts gives what is secret in a credential: the token without "Bearer", and the password
// inside "Basic". A setting, a path or a short value has nothing.
func secretParts(value string) []string {
	value = strings.TrimSpace(value)
	prefix := scheme().FindString(value)
	value = value[len(prefix):]
	if len(value) < shortestSecret || setting().MatchString(value) || filePath().MatchString(value) {
		return nil
	}
	if plain, err := base64.StdEncoding.DecodeString(value); err == nil && strings.EqualFold(strings.TrimSpace(prefix), "basic") {
		_, password, _ := strings.Cut(string(plain), ":")
		return append(secretParts(password), value)
	}
	return []string{value}
}
