package oauth

import "strings"

// omitResourceHint says how to sign in at an issuer that refuses the resource parameter.
const omitResourceHint = `send no resource parameter: give mcpe2e login --no-resource, write "resource": False in a script's oauth, ` +
	`or tick "Send no resource" on a web target`

const registerHint = `register one there, as Microsoft Entra and Amazon Cognito require, and give mcpe2e login --client-id and --redirect-url, ` +
	`or write "client_id" in a script's oauth`

// issuerHint says what to do about an issuer's error, or returns "". The codes that start with AADSTS are Microsoft Entra's.
func issuerHint(answer string) string {
	switch {
	case strings.Contains(answer, "AADSTS9010010"), strings.Contains(answer, "AADSTS901002"):
		return "for Microsoft Entra, " + omitResourceHint
	case strings.Contains(answer, "AADSTS1002012"):
		return "Microsoft Entra gives client credentials one scope: set the OAuth scopes to the API's Application ID URI followed by /.default"
	case strings.Contains(answer, "invalid_target"):
		return "set the OAuth resource to the name by which the issuer knows the server, or " + omitResourceHint
	default:
		return ""
	}
}
