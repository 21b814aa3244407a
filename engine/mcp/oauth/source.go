package oauth

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcpe2e/engine/result"
)

const (
	// renewalTimeout bounds discovery and the grant together.
	renewalTimeout = 30 * time.Second
	// A token is renewed when a quarter of its life is left, or this much if that is less.
	renewalMargin = 30 * time.Second
	// pauseAfterFailure spares the issuer a request from every user of a load that cannot sign in.
	pauseAfterFailure = time.Second
)

// Token is what a request carries.
type Token struct {
	// Header is the value of Authorization.
	Header string

	*access
	renewAt  time.Time
	accepted atomic.Bool
}

// Accepted notes that the server took the token. The token may be nil.
func (t *Token) Accepted() {
	if t != nil && !t.accepted.Load() {
		t.accepted.Store(true)
	}
}

// Source gives the tokens of one server and one config. It is safe for concurrent use:
// all who need a new token at the same time share one request for it.
type Source struct {
	keyring *Keyring
	server  Server
	config  Config
	client  *http.Client
	current atomic.Pointer[Token]
	// storedTokenURL was allowed when the user logged in. Only a renewal uses it.
	storedTokenURL string

	mu     sync.Mutex
	latest *renewal
}

// renewal is one attempt to replace a token.
type renewal struct {
	stale     *Token
	challenge Challenge
	done      chan struct{}
	// Once done is closed:
	err   error
	ended time.Time
}

// Ready gives the token to send, which may be nil, unless Token must be waited for.
func (s *Source) Ready() (*Token, bool) {
	token := s.current.Load()
	if token == nil {
		return nil, s.config.Grant != ClientCredentials
	}
	return token, token.renewAt.IsZero() || time.Now().Before(token.renewAt)
}

// Token gives the token to send, after getting or renewing one if that is due.
func (s *Source) Token(ctx context.Context) (*Token, error) {
	old, ready := s.Ready()
	if ready {
		return old, nil
	}
	token, err := s.renew(ctx, old, Challenge{})
	if err != nil && old != nil && time.Now().Before(old.ExpiresAt) {
		return old, nil
	}
	return token, err
}

// Replace gives a token to try in place of one, perhaps nil, that the server refused.
// It gives nil where another would fare no better.
func (s *Source) Replace(ctx context.Context, refused *Token, challenge Challenge) (*Token, error) {
	if current := s.current.Load(); current != refused {
		return current, nil
	}
	switch {
	case refused == nil:
	case !challenge.wantsScope():
		if refused.own && !refused.accepted.Load() && time.Since(refused.IssuedAt) < pauseAfterFailure {
			return nil, nil
		}
	case s.config.Grant == StoredLogin:
		return nil, refusal("the stored login lacks the scope %q", quote(challenge.scope)).WithHint(s.server.LoginHint(strings.Fields(challenge.scope)...))
	case s.config.Scopes != nil, len(union(refused.Scopes, strings.Fields(challenge.scope))) == len(refused.Scopes):
		return nil, nil
	}
	return s.renew(ctx, refused, challenge)
}

// renew runs apart from its callers, so that one who gives up does not waste a single-use refresh token.
func (s *Source) renew(ctx context.Context, stale *Token, challenge Challenge) (*Token, error) {
	s.mu.Lock()
	if current := s.current.Load(); current != stale {
		s.mu.Unlock()
		return current, nil
	}
	r := s.latest
	if r == nil || !r.ended.IsZero() && (r.stale != stale || r.challenge != challenge || time.Since(r.ended) > pauseAfterFailure) {
		r = &renewal{stale: stale, challenge: challenge, done: make(chan struct{})}
		s.latest = r
		go s.run(r)
	}
	s.mu.Unlock()
	select {
	case <-r.done:
		if r.err != nil {
			return nil, r.err
		}
		return s.current.Load(), nil
	case <-ctx.Done():
		return nil, result.Stopped(ctx)
	}
}

func (s *Source) run(r *renewal) {
	defer close(r.done)
	ctx, stop := context.WithTimeout(context.Background(), renewalTimeout)
	defer stop()
	var old *access
	if r.stale != nil {
		old = r.stale.access
	}
	next, err := s.successor(ctx, old, r.challenge)
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.err, r.ended = err, time.Now(); err == nil {
		s.adopt(next)
	}
}

func (s *Source) successor(ctx context.Context, old *access, challenge Challenge) (_ *access, err error) {
	switch unprovoked := challenge == (Challenge{}); {
	case s.config.Grant == StoredLogin:
		return s.refreshLogin(ctx, old)
	case unprovoked && old != nil && s.config.Grant == ClientCredentials:
		return s.redeemCredentials(ctx, *old)
	case unprovoked && old != nil && old.RefreshToken != "":
		if next, err := s.refresh(ctx, old); err == nil {
			return next, nil
		}
		spent := *old
		spent.RefreshToken, old = "", &spent
		fallthrough
	case unprovoked && s.config.TokenURL == "":
		if challenge, err = s.provoke(ctx); err != nil {
			return nil, err
		}
	}
	return s.obtain(ctx, challenge, old)
}

func (s *Source) adopt(next *access) {
	token := &Token{Header: "Bearer " + next.AccessToken, access: next}
	if !next.ExpiresAt.IsZero() {
		token.renewAt = next.ExpiresAt.Add(-min(next.ExpiresAt.Sub(next.IssuedAt)/4, renewalMargin))
	}
	s.current.Store(token)
}
