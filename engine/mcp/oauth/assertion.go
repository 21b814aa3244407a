package oauth

import (
	"crypto"
	"crypto/rand"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const assertionLife = 5 * time.Minute

// readKey gives a PEM key with the usual algorithm for its type.
func readKey(pem string) (crypto.PrivateKey, jwt.SigningMethod, error) {
	if key, err := jwt.ParseECPrivateKeyFromPEM([]byte(pem)); err == nil {
		if method := jwt.GetSigningMethod("ES" + strconv.Itoa(min(key.Params().BitSize, 512))); method != nil {
			return key, method, nil
		}
	}
	if key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(pem)); err == nil {
		return key, jwt.SigningMethodRS256, nil
	}
	if key, err := jwt.ParseEdPrivateKeyFromPEM([]byte(pem)); err == nil {
		return key, jwt.SigningMethodEdDSA, nil
	}
	return nil, nil, misconfigured("the OAuth private_key is not the PEM text of an EC, RSA or Ed25519 key")
}

// assertion proves to an audience that we hold the client's key.
func (s *Source) assertion(audience string) (string, error) {
	key, method, err := readKey(s.config.PrivateKey)
	if err != nil {
		return "", err
	}
	now, id := time.Now(), s.config.ClientID
	token := jwt.NewWithClaims(method, jwt.MapClaims{
		"iss": id, "sub": id, "aud": audience, "jti": rand.Text(), "iat": now.Unix(), "exp": now.Add(assertionLife).Unix(),
	})
	if s.config.KeyID != "" {
		token.Header["kid"] = s.config.KeyID
	}
	signed, err := token.SignedString(key)
	if err != nil {
		return "", misconfigured("the OAuth private_key cannot sign: %v", err)
	}
	return signed, nil
}
