package provider

import "strings"

// Settings gives the variables that would point "PROVIDER/MODEL" at a base URL and a key.
// ok is false for a name that has no known provider.
func Settings(name, baseURL, apiKey string) (variables map[string]string, ok bool) {
	provider, _, _ := strings.Cut(name, "/")
	known, ok := presets[strings.ToLower(provider)]
	variables = map[string]string{known.urlVariable: baseURL}
	for _, key := range known.keyVariables {
		variables[key] = apiKey
	}
	return variables, ok
}
