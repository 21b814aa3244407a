package registry

import (
	"os"
	"path"
	"slices"
	"strings"

	"mcpe2e/engine/text/lazy"
)

var (
	// reference matches ${NAME} and ${env:NAME}, either with a default, and the $${ that stands for a plain ${.
	reference = lazy.Regexp(`\$\$\{|\$\{(?:env:)?([A-Za-z_]\w*)(:?-[^}]*)?\}`)
	// scriptFlag matches the flag after which a shell takes its script.
	scriptFlag = lazy.Regexp(`^-[a-z]*c$`)
	// nodeScript matches the words after which Node.js takes its script.
	nodeScript = lazy.Regexp(`(^|[ /])node( -\S+)* (-e|--eval)$`)
)

// SecretPlaceholder stands for a secret until the server starts, so that no plan or generated script holds its value.
func SecretPlaceholder(name string) string { return "{secret:" + name + "}" }

// UnsetSecrets returns the entry's secrets whose variables are unset or empty.
func (s *Server) UnsetSecrets() (unset []string) {
	for _, name := range s.Secrets {
		if os.Getenv(name) == "" {
			unset = append(unset, name)
		}
	}
	return unset
}

// mark replaces each reference in text with its placeholder, and adds its name to the entry's secrets.
func (s *Server) mark(at node, text string) string {
	return reference().ReplaceAllStringFunc(text, func(found string) string {
		match := reference().FindStringSubmatch(found)
		name := match[1]
		if name == "" {
			return "${"
		}
		if match[2] != "" {
			at.mistake("%s has a default, which a secret cannot have", found).hint("write ${" + name + "}, or $${ for those characters themselves")
		}
		if at, known := slices.BinarySearch(s.Secrets, name); !known {
			s.Secrets = slices.Insert(s.Secrets, at, name)
		}
		return SecretPlaceholder(name)
	})
}

func (s *Server) markValues(at node, values map[string]string) map[string]string {
	for name, value := range values {
		values[name] = s.mark(at, value)
	}
	return values
}

// readArguments reads the words that follow others on a command line. The script of a shell or of Node.js is left as it is:
// it fills in its own variables, and a secret's value must never become code.
func (s *Server) readArguments(n node, before []string) []string {
	words := readWords(n)
	for i, word := range words {
		earlier := slices.Concat(before, words[:i])
		isShellScript := slices.ContainsFunc(earlier, isShell) && scriptFlag().MatchString(earlier[len(earlier)-1])
		if !isShellScript && !nodeScript().MatchString(strings.Join(earlier, " ")) {
			words[i] = s.mark(n, word)
		}
	}
	return words
}

func isShell(word string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "ash", "zsh"}, path.Base(word))
}

// readChannel accepts ${NAME} for env:NAME, as the rest of an entry spells a variable that way.
func readChannel(n node) Channel {
	field := n.fields("webhook", "slack", "email")
	addresses := func(key string) []string {
		list := field(key).texts()
		for i, address := range list {
			if match := reference().FindStringSubmatch(address); match != nil {
				if match[0] != address || match[2] != "" {
					field(key).mistake("want a URL, or one ${NAME} that holds a whole URL")
				}
				list[i] = "env:" + match[1]
			}
		}
		return list
	}
	return Channel{Webhooks: addresses("webhook"), Slack: addresses("slack"), Emails: field("email").texts()}
}
