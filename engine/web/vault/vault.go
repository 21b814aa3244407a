// Package vault encrypts credentials with AES-256-GCM, under a key that has a file of its own.
package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const keySize = 32

// Vault is the path of a key file: a key a line, in hex. The first seals, and any opens; there are
// several only during a rotation. The file is read at each use, so another process may rotate it.
type Vault string

// Create makes the key file, unless it exists.
func (v Vault) Create() error {
	if _, err := os.Stat(string(v)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return v.write(newKey())
}

func newKey() string {
	key := make([]byte, keySize)
	_, _ = rand.Read(key) // it never fails
	return hex.EncodeToString(key)
}

// write replaces the file whole or not at all, for its owner alone, and waits for the disk.
func (v Vault) write(keys ...string) error {
	draft, err := os.CreateTemp(filepath.Dir(string(v)), ".key-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(strings.Join(keys, "\n") + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), string(v))
}

func (v Vault) keys() ([]string, error) {
	text, err := os.ReadFile(string(v))
	if err != nil {
		return nil, err
	}
	keys := strings.Fields(string(text))
	if len(keys) == 0 {
		return nil, fmt.Errorf("%s holds no key", v)
	}
	return keys, nil
}

func (v Vault) cipherOf(text string) (cipher.AEAD, error) {
	key, err := hex.DecodeString(text)
	if err != nil || len(key) != keySize {
		return nil, fmt.Errorf("%s: a key is %d hex digits", v, 2*keySize)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Seal encrypts plain so that it opens only for the same owner.
func (v Vault) Seal(owner string, plain []byte) ([]byte, error) {
	keys, err := v.keys()
	if err != nil {
		return nil, err
	}
	aead, err := v.cipherOf(keys[0])
	if err != nil {
		return nil, err
	}
	return aead.Seal(nil, nil, plain, []byte(owner)), nil
}

// Open decrypts what Seal gave.
func (v Vault) Open(owner string, sealed []byte) ([]byte, error) {
	keys, err := v.keys()
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		aead, err := v.cipherOf(key)
		if err != nil {
			return nil, err
		}
		if plain, err := aead.Open(nil, nil, sealed, []byte(owner)); err == nil {
			return plain, nil
		}
	}
	return nil, fmt.Errorf("the key in %s does not open the credentials of %s", v, owner)
}

// Rotate adds a key, has reseal open and seal everything, and only then drops the older keys.
// Wherever it is cut short, everything still opens.
func (v Vault) Rotate(reseal func() error) error {
	lock := flock.New(string(v) + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	old, err := v.keys()
	if err != nil {
		return err
	}
	key := newKey()
	if err := v.write(append([]string{key}, old...)...); err != nil {
		return err
	}
	if err := reseal(); err != nil {
		return err
	}
	return v.write(key)
}
