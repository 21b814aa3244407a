package kernel

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
)

// A signed-in browser sends Call.CSRF with every request that changes something: in a form's field, or in a header.
const (
	CSRFField  = "csrf"
	CSRFHeader = "X-CSRF-Token"
)

const sessionCookie = "mcpe2e_session"

// identify takes a bearer token before a cookie, and never falls back from one to the other.
func (k *kernel) identify(c *Call) (err error) {
	c.Actor.Address = k.addressOf(c.R)
	if scheme, token, _ := strings.Cut(c.R.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		c.Actor, err = k.App.Accounts.TokenActor(c.Context(), c.Actor.Address, strings.TrimSpace(token))
	} else if secret := c.Cookie(sessionCookie); secret != "" {
		if c.Actor, err = k.App.Accounts.SessionActor(c.Context(), c.Actor.Address, secret); c.Actor.Role != app.Nobody {
			c.session = secret
		}
	}
	return err
}

func (k *kernel) addressOf(r *http.Request) string {
	if k.BehindProxy {
		chain := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		if last, err := netip.ParseAddr(strings.TrimSpace(chain[strings.LastIndex(chain, ",")+1:])); err == nil {
			return last.WithZone("").String()
		}
	}
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // a TCP peer always has one
	return peer.Addr().String()
}

// CSRF returns the session's token against forged requests, or "" with no session.
func (c *Call) CSRF() string {
	if c.session == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte("csrf "+c.session)))
}

func (c *Call) checkCSRF() error {
	sent := cmp.Or(c.R.Header.Get(CSRFHeader), c.R.PostForm.Get(CSRFField))
	if c.session != "" && subtle.ConstantTimeCompare([]byte(sent), []byte(c.CSRF())) != 1 {
		return fault.Forbidden.Errorf("the request lacks this session's CSRF token; reload the page and try again")
	}
	return nil
}

// lapse marks a refused form as Lapsed if it holds a token, which can only be that of an earlier session.
func (c *Call) lapse() bool {
	c.Lapsed = c.R.PostForm.Get(CSRFField) != ""
	return c.Lapsed
}

// cookieName keeps other hosts of the domain from setting the cookie, where HTTPS makes that possible.
func (c *Call) cookieName(name string) string {
	if c.secure {
		return "__Host-" + name
	}
	return name
}

// Cookie returns the value of one that SetCookie set, or "".
func (c *Call) Cookie(name string) string {
	cookie, err := c.R.Cookie(c.cookieName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// SetCookie sets one that scripts cannot read and other sites cannot post. A negative lifetime removes it.
func (c *Call) SetCookie(name, value string, lifetime time.Duration) {
	http.SetCookie(c.W, &http.Cookie{
		Name: c.cookieName(name), Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: c.secure, SameSite: http.SameSiteLaxMode,
	})
}

// BeginSession gives the browser a session that the app has opened.
func (c *Call) BeginSession(session app.Session) {
	c.session = session.Secret
	c.Actor = app.Actor{Email: session.User.Email, Name: session.User.Name, Role: session.User.Role, Address: c.Actor.Address}
	c.SetCookie(sessionCookie, session.Secret, time.Until(session.ExpiresAt))
}

// EndSession signs out.
func (c *Call) EndSession() error {
	c.SetCookie(sessionCookie, "", -time.Second)
	return c.App.Accounts.SignOut(c.Context(), c.Actor, c.session)
}
