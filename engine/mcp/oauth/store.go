package oauth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/net/http/httpguts"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/text/lazy"
)

// loginFile is where a server's login is kept.
func loginFile(server Server) string {
	name := sha256.Sum256([]byte(strings.TrimSuffix(server.canonical(), "/")))
	return filepath.Join(host.StateDir(), "logins", fmt.Sprintf("%x.json", name[:12]))
}

// LoginHint gives the command that signs in to the server. A server chooses its scopes, so they are quoted for the shell.
func (s Server) LoginHint(scopes ...string) string {
	hint := "sign in with: mcpe2e login " + shellWord(s.canonical())
	if len(scopes) > 0 {
		hint += " --scope " + shellWord(quote(strings.Join(scopes, ",")))
	}
	return hint
}

var plainWord = lazy.Regexp(`^[\w@%+=:,./-]+$`)

func shellWord(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// load gives nil where there is no login, or the gate hides it.
func (s *Source) load() (*access, error) {
	path := loginFile(s.server)
	if s.keyring.gate.Permit(host.ReadFile, path) != nil {
		return nil, nil //nolint:nilerr // to a confined script there is no login
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	stored := &access{}
	if err == nil {
		err = json.Unmarshal(content, stored)
	}
	if err == nil && (stored.AccessToken == "" || !httpguts.ValidHeaderFieldValue(stored.AccessToken)) {
		err = errors.New("it holds no token")
	}
	if err != nil {
		return nil, misconfigured("the stored login %s cannot be read: %v", path, err).WithHint(s.server.LoginHint())
	}
	s.keyring.masker.Add(stored.AccessToken, stored.RefreshToken, stored.Client.Secret)
	return stored, nil
}

// save writes a login whole or not at all, for the user alone to read, and out of git's sight.
func (s *Source) save(login *access) error {
	path := loginFile(s.server)
	if err := writePrivately(path, login); err != nil {
		return misconfigured("the login cannot be stored in %s: %v", path, err)
	}
	return nil
}

func writePrivately(path string, login *access) error {
	folder := filepath.Dir(path)
	if err := host.MakeFolder(folder, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o600); err != nil {
		return err
	}
	draft, err := os.CreateTemp(folder, "*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := cmp.Or(json.NewEncoder(draft).Encode(login), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// refreshLogin takes turns with other processes, and starts from what the last one stored: an issuer may end
// a login whose refresh token is used twice.
func (s *Source) refreshLogin(ctx context.Context, old *access) (*access, error) {
	const lockPoll = 20 * time.Millisecond
	lock := flock.New(loginFile(s.server) + ".lock")
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, misconfigured("the stored login cannot be locked for a refresh: %v", err)
	}
	defer lock.Close()
	stored, err := s.load()
	switch {
	case err != nil:
		return nil, err
	case stored == nil:
		return nil, refusal("the stored login has been deleted").WithHint(s.server.LoginHint())
	case stored.AccessToken != old.AccessToken && stored.isCurrent():
		return stored, nil
	case stored.RefreshToken == "":
		return nil, refusal("the stored login has expired, and the issuer gave no way to refresh it").WithHint(s.server.LoginHint())
	}
	s.storedTokenURL = stored.TokenURL
	next, err := s.refresh(ctx, stored)
	if err != nil {
		return nil, result.AsFailure(err, result.KindAuth).WithHint(s.server.LoginHint())
	}
	return next, s.save(next)
}

// Logout forgets a server's login, and reports whether there was one.
func Logout(server Server) (bool, error) {
	err := os.Remove(loginFile(server))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
