package kernel

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"net/url"
	"path"
	"slices"
	"sync"
	"time"

	"mcpe2e/engine/web/app"
)

// SentParameter is the query parameter by which a page's address names a kept Answer.
const SentParameter = "sent"

// browserCookie ties an Answer to the browser that sent its form. It outlasts a session.
const browserCookie = "mcpe2e_browser"

// The limits on kept answers. Visitors who are not signed in have their own, so they cannot push out a user's.
const (
	keptFor               = 12 * time.Hour
	keptCount             = 1000
	keptBytes             = 64 << 20
	keptBytesForStrangers = 16 << 20
)

// Answer is the reply to a form. It waits in memory for the GET that follows the redirect, so that
// reloading the page never sends the form again.
type Answer struct {
	Show func(*Call) error
	// Size is about how many bytes Show holds on to.
	Size int
	// Once is set for an answer that shows a secret.
	Once bool
}

type keptAnswer struct {
	Answer
	id, browser string
	// email is "" if nobody was signed in.
	email string
	until time.Time
}

// answerStore holds answers, oldest first. The zero value is ready.
type answerStore struct {
	mu   sync.Mutex
	kept []keptAnswer
}

// add drops the oldest answers that exceed a limit, but never the new one.
func (s *answerStore) add(now time.Time, answer keptAnswer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stranger := answer.email == ""
	count, room := 1, keptBytes-answer.Size
	if stranger {
		room = keptBytesForStrangers - answer.Size
	}
	for i, old := range slices.Backward(s.kept) {
		if (old.email == "") == stranger {
			if count, room = count+1, room-old.Size; count > keptCount || room < 0 {
				s.kept[i].until = time.Time{}
			}
		}
	}
	answer.until = now.Add(keptFor)
	s.kept = append(slices.DeleteFunc(s.kept, func(old keptAnswer) bool { return now.After(old.until) }), answer)
}

// find returns an answer only to the browser, and the user, that it was kept for.
func (s *answerStore) find(now time.Time, id, browser, email string) (Answer, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.kept, func(kept keptAnswer) bool {
		return kept.id == id && kept.browser == browser && cmp.Or(kept.email, email) == email && now.Before(kept.until)
	})
	if i < 0 {
		return Answer{}, false
	}
	answer := s.kept[i].Answer
	if answer.Once {
		s.kept = slices.Delete(s.kept, i, i+1)
	}
	return answer, true
}

// RedirectToAnswer keeps the answer to a POST, and sends the browser to the page that shows it.
// If the session has ended, the way leads through signing in.
func (c *Call) RedirectToAnswer(answer Answer) error {
	kept := keptAnswer{Answer: answer, id: rand.Text(), browser: cmp.Or(c.Cookie(browserCookie), rand.Text()), email: c.Actor.Email}
	c.kernel.answers.add(time.Now(), kept)
	c.SetCookie(browserCookie, kept.browser, keptFor)
	query := c.R.URL.Query()
	query.Set(SentParameter, kept.id)
	page := c.kernel.nearestPage(c.R.URL.EscapedPath()) + "?" + query.Encode()
	if c.Lapsed && c.Actor.Role == app.Nobody {
		page = SignInPath + "?next=" + url.QueryEscape(page)
	}
	return c.Redirect(page)
}

// KeptAnswer returns the Answer of an id, if it is still kept for this browser and user.
func (c *Call) KeptAnswer(id string) (Answer, bool) {
	return c.kernel.answers.find(time.Now(), id, c.Cookie(browserCookie), c.Actor.Email)
}

// nearestPage returns the path itself if a GET route has it, and otherwise the closest one above it.
func (k *kernel) nearestPage(escaped string) string {
	for ; escaped != "/"; escaped = path.Dir(escaped) {
		if address, err := url.Parse(escaped); err == nil {
			if _, pattern := k.mux.Handler(&http.Request{Method: http.MethodGet, URL: address}); pattern != "/" {
				break
			}
		}
	}
	return escaped
}
