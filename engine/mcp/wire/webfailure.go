package wire

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"mcpe2e/engine/mcp/wire/http1"
	"mcpe2e/engine/mcp/wire/sse"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/httpclient"
)

const brokenConnectionHint = "check the server's log for a crash or a restart, and the timeouts of any proxy in front of it"

// failure says why the request, or the reading of its response, broke off.
func (r *webRequest) failure(err error) error {
	dialing, undialed := errors.AsType[*http1.DialError](err)
	switch {
	case undialed:
		return result.Failf(result.KindConnect, "cannot connect to %s: %v", r.route.Origin, dialing).WithHint(dialHint(err))
	case !r.deadline.IsZero() && !time.Now().Before(r.deadline):
		return errDeadline
	case errors.Is(err, http1.ErrMalformed):
		return violation("%v", err).WithHint("check the port, and whether the URL should start with https")
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return result.Failf(result.KindConnect, "the server closed the connection in the middle of its response").WithHint(brokenConnectionHint)
	case errors.Is(err, http1.ErrHungUp):
		return result.Failf(result.KindConnect, "%v", err).WithHint(brokenConnectionHint)
	}
	return result.Failf(result.KindConnect, "the connection to %s broke: %v", r.route.Origin, err).WithHint(brokenConnectionHint)
}

// readFailure is failure for a body that has a size limit.
func (r *webRequest) readFailure(endpoint *Endpoint, err error) error {
	if errors.Is(err, http1.ErrTooLarge) || errors.Is(err, sse.ErrTooLarge) {
		return endpoint.tooLarge()
	}
	return r.failure(err)
}

func dialHint(err error) string {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return "the certificate is not trusted: in the server's tls options, set ca to the authority that signed it, or server_name to the name on it"
	}
	if _, notTLS := errors.AsType[tls.RecordHeaderError](err); notTLS {
		return "the server does not use TLS; try http://"
	}
	return "check that the server is running at that address"
}

// errorBody reads the start of a body that may be of any kind.
func (r *webRequest) errorBody(response *http1.Response) []byte {
	if soon := time.Now().Add(errorBodyWait); r.deadline.IsZero() || soon.Before(r.deadline) {
		response.SetDeadline(soon)
	}
	body, _ := response.AppendBody(nil, errorBodyBytes)
	r.cookies.maskRepeated(body)
	return body
}

func describeResponse(response *http1.Response, body []byte) string {
	text := fmt.Sprintf("HTTP %d%s", response.Status, prefixed(" ", http.StatusText(response.Status)))
	if len(response.MediaType) > 0 {
		text += " (" + quote(response.MediaType) + ")"
	}
	return text + prefixed(": ", strings.TrimSpace(quote(body)))
}

// statusFailure explains a response whose status is no success, and ends the connection if its session is gone.
func (r *webRequest) statusFailure(conn *connection, response *http1.Response, body []byte) *result.Failure {
	status := response.Status
	failure := &result.Failure{Kind: result.KindHTTP, Code: status, Message: describeResponse(response, body)}
	failure.Findings = []result.Finding{{Problem: fmt.Sprintf("HTTP %d: %s", status, body)}}
	switch {
	case isRefusal(status):
		failure.Kind, failure.Hint = result.KindAuth, conn.client.endpoint.web.authHint(response.Get("WWW-Authenticate"))
		failure.Message += prefixed("; WWW-Authenticate: ", quote([]byte(response.Get("WWW-Authenticate"))))
		if r.route.Origin != conn.client.endpoint.web.home.Origin {
			failure.Hint = "headers and tokens do not follow a redirect to another origin; use the URL at " + r.route.Origin
		}
	case r.session != nil && lostSession(status, body):
		failure.Kind, failure.Message = result.KindSessionLost, "the server no longer knows the session: "+failure.Message
		failure.Hint = "the server restarted or expired the session, or a load balancer chose another instance"
		conn.end(failure)
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		failure.Hint = "check the URL's path; MCP is often served at /mcp or /sse"
	default:
		failure.RetryAfter, _ = httpclient.RetryAfter(response.Get("Retry-After"))
		failure.Message += prefixed("; Retry-After: ", quote([]byte(response.Get("Retry-After"))))
	}
	return failure
}

// lostSession allows for servers that answer 400 where the specification says 404.
func lostSession(status int, body []byte) bool {
	return status == http.StatusNotFound || status == http.StatusBadRequest && strings.Contains(strings.ToLower(string(body)), "session")
}

func succeeded(response *http1.Response) bool { return response.Status/100 == 2 }

func isEventStream(response *http1.Response) bool {
	return response.Status == http.StatusOK && string(response.MediaType) == mediaEvents
}
