package proc

import (
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"

	"mcpe2e/engine/text/lazy"
)

// listeners holds the background processes that may be servers, oldest first. Ports belong to the
// machine, so there is one list.
var listeners struct {
	sync.RWMutex
	all []*listener
}

type listener struct {
	process *Process
	// address is where the process is known to answer, or nil. numbers are those in its command line and settings.
	address *url.URL
	numbers []string
}

var number = lazy.Regexp(`\d+`)

// Listens notes that the process may be a server, until forget is called. address is where it
// answers, or nil where that is unknown. settings are the texts that may have told it a port.
func (p *Process) Listens(address *url.URL, settings []string) (forget func()) {
	entry := &listener{p, address, number().FindAllString(strings.Join(settings, " "), -1)}
	listeners.Lock()
	defer listeners.Unlock()
	listeners.all = append(listeners.all, entry)
	return func() {
		listeners.Lock()
		defer listeners.Unlock()
		listeners.all = slices.DeleteFunc(listeners.all, func(other *listener) bool { return other == entry })
	}
}

// StderrAt returns the last lines of stderr of the latest process that is known to answer at a
// URL's port, or else of the latest that was told that port. It returns nil where there is none.
func StderrAt(rawURL string) []string {
	listeners.RLock()
	defer listeners.RUnlock()
	if len(listeners.all) == 0 {
		return nil
	}
	address, err := url.Parse(rawURL)
	if err != nil {
		return nil
	}
	local := isLocal(address.Hostname())
	for _, entry := range slices.Backward(listeners.all) {
		if known := entry.address; known != nil && known.Port() == address.Port() && (known.Host == address.Host || local && isLocal(known.Hostname())) {
			return entry.process.Stderr()
		}
	}
	for _, entry := range slices.Backward(listeners.all) {
		if local && slices.Contains(entry.numbers, address.Port()) {
			return entry.process.Stderr()
		}
	}
	return nil
}

func isLocal(host string) bool {
	ip := net.ParseIP(host)
	return strings.EqualFold(host, "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}
