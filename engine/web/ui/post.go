package ui

import (
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"

	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/kernel"
	"mcpe2e/engine/web/ui/form"
)

// The hidden fields that the template "csrf" adds to a form.
const (
	// SeenField holds the app.Revision that the form was drawn from. A form without it has seen nothing,
	// so it can make new things but change none.
	SeenField = "seen"
	// wasField holds the values that edit filled the form with.
	wasField = "was"
)

// PreviewHeader marks a POST from a page's script, which takes its answer at once: no reload can repeat it.
const PreviewHeader = "X-Preview"

// post returns the route that acts on a form. If the action is refused, or the user only added or removed a row,
// again draws the form's page with what was typed.
//
// Two things hold for every such route. The app refuses a change to anything that has changed since the form was
// drawn. And the answer is a redirect: a page that a handler renders is kept for the GET that follows.
func post(path string, role app.Role, act, again handler) kernel.Route {
	return kernel.Route{Method: http.MethodPost, Path: path, Role: role, TakesLapsed: true, Handle: func(c *kernel.Call) error {
		takeSent(c.R) // a form with no action posts to the address of the last answer
		v := &visit{Call: c, Form: &form.Form{Values: c.R.PostForm}, Posted: true, status: http.StatusOK, redirects: c.R.Header.Get(PreviewHeader) == ""}
		seen, _ := strconv.ParseInt(v.Form.Get(SeenField), 10, 64) // nonsense is 0
		v.Seen = app.Revision(seen)
		v.Actor.Seen = new(v.Seen)
		if c.R.MultipartForm != nil {
			if err := v.Form.Attach(c.R.MultipartForm.File); err != nil {
				return err
			}
		}
		if c.Lapsed {
			return v.holdLapsed(role, again)
		}
		if !v.Form.Reshape() {
			err := act(v)
			if err == nil {
				return nil
			}
			if err := v.refuse(err); err != nil {
				return err
			}
		}
		return v.redraw(again)
	}}
}

// takeSent removes the id of a kept answer from a request's address, and returns it.
func takeSent(r *http.Request) string {
	query := r.URL.Query()
	id := query.Get(kernel.SentParameter)
	if id != "" {
		query.Del(kernel.SentParameter)
		r.URL.RawQuery = query.Encode()
	}
	return id
}

// refuse notes why an action failed. A stale form moves to the current revision, since its page will show what changed.
func (v *visit) refuse(cause error) (err error) {
	if fault.Is(cause, fault.Internal) {
		slog.Error("answering "+v.R.Pattern, "error", cause)
	}
	v.Form.Problem, v.status = fault.Of(cause), kernel.ErrorOf(cause).Status
	if v.Stale, _ = errors.AsType[*app.StaleError](cause); v.Stale != nil {
		v.Seen, err = v.App.Audit.Revision(v.Context())
	}
	return err
}

// redraw shows the form's page again or, if what it was about is gone, says so.
func (v *visit) redraw(again handler) error {
	err := again(v)
	if err == nil || fault.Is(err, fault.Internal) {
		return err
	}
	if v.Stale == nil {
		v.Form.Problem, v.status = nil, kernel.ErrorOf(err).Status
	}
	return render(v, "error", http.StatusText(v.status), kernel.ErrorOf(err))
}

// holdLapsed keeps a form whose session had ended. It is drawn again, and not acted on, once the user has signed in.
// Who typed it is not known, and it may hold a secret, so only someone with the role to send it sees it.
func (v *visit) holdLapsed(role app.Role, again handler) error {
	if !v.redirects {
		return fault.Unauthenticated.Errorf("sign in first")
	}
	request, typed, seen := v.R, v.Form.Encode(), v.Seen
	request.Form, request.PostForm, request.MultipartForm = nil, nil, nil
	return v.RedirectToAnswer(kernel.Answer{Size: len(typed), Show: func(c *kernel.Call) error {
		if err := c.App.Audit.Allow(c.Context(), c.Actor, role, request.Pattern, request.URL.Path); err != nil {
			return err
		}
		values, err := url.ParseQuery(typed)
		if err != nil {
			return err
		}
		c.R = request.WithContext(c.Context())
		problem := fault.Unauthenticated.Errorf("your session had ended, so nothing was done; send the form again")
		return (&visit{Call: c, Form: &form.Form{Values: values, Problem: problem}, Posted: true, Seen: seen, status: http.StatusOK}).redraw(again)
	}})
}

// answer shows a page or, in reply to a form, redirects to it.
func (v *visit) answer(title string, page frame) error {
	if !v.redirects {
		page.Flash, page.FlashWarns = v.takeFlash(), v.flashWarns
		return fragment(v, "layout", title, page)
	}
	shown := visit{Form: &form.Form{Problem: v.Form.Problem, Changes: v.Form.Changes}, Posted: true, Seen: v.Seen, Stale: v.Stale, status: v.status}
	return v.RedirectToAnswer(kernel.Answer{Size: len(page.Content), Once: v.showsSecret, Show: func(c *kernel.Call) error {
		v := shown
		v.Call = c
		return v.answer(title, page)
	}})
}

// edit fills the form from a stored thing, when it is first drawn. After a refusal as stale it takes in
// the other person's changes, so that sending the form again does not undo them.
func (v *visit) edit(fill func(*form.Form)) {
	if !v.fresh() && v.Stale == nil {
		return
	}
	stored := &form.Form{Values: url.Values{}}
	if fill(stored); v.fresh() {
		fill(v.Form)
	} else if was, err := url.ParseQuery(v.Was()); err == nil && len(was) > 0 {
		v.Form.Rebase(was, stored.Values)
	}
	v.Form.Set(wasField, stored.Encode())
}

// Was returns the stored values that the form started from, if it edits something.
func (v *visit) Was() string { return v.Form.Get(wasField) }
