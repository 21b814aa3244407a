package vault

import (
	"errors"
	"path/filepath"
	"testing"
)

func TestRotationLosesNothingAndRetiresTheKey(t *testing.T) {
	v := Vault(filepath.Join(t.TempDir(), "key"))
	if err := v.Create(); err != nil {
		t.Fatal(err)
	}
	opens := func(owner string, sealed []byte) bool {
		plain, err := v.Open(owner, sealed)
		return err == nil && string(plain) == "secret"
	}
	old, _ := v.Seal("a", []byte("secret"))
	if !opens("a", old) || opens("b", old) {
		t.Error("a credential must open for its owner alone")
	}
	var fresh []byte
	reseal := func() (err error) {
		fresh, err = v.Seal("a", []byte("secret"))
		return err
	}
	if err := v.Rotate(func() error { return errors.Join(reseal(), errors.New("cut short")) }); err == nil || !opens("a", old) || !opens("a", fresh) {
		t.Errorf("a rotation that was cut short lost something: %v", err)
	}
	if err := errors.Join(v.Rotate(reseal), v.Create()); err != nil || opens("a", old) || !opens("a", fresh) {
		t.Errorf("after a rotation only the new key must work: %v", err)
	}
}
