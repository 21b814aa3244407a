package lang

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"net/url"
	"strings"

	"github.com/google/uuid"
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/result"
)

// Encodings is the library of encodings, hashes and ids.
var Encodings = api.Library{
	Title: "Encodings and ids",
	Funcs: []*api.Func{{
		Name: "digest", Params: `data, algorithm = "sha256", key = None`, Run: digest,
		Doc:     "Returns the hash of a string or bytes, in hexadecimal: `md5`, `sha1`, `sha256` or `sha512`. With a `key` it is the HMAC.",
		Example: `assert.eq(file["sha256"], digest(read_file("logo.svg")))`,
	}, {
		Name: "uuid", Doc: "Returns a new random UUID, of version 4. It does not depend on `--seed`, so a repeated run gets new ids.", Example: `request_id = uuid()`,
		Run: func(*api.Call) (starlark.Value, error) { return starlark.String(uuid.NewString()), nil },
	}, {
		Name: "url_quote", Params: "text", Doc: "Escapes text for a path segment or a query value of a URL. A space becomes `%20`.", Example: `client.read("notes://" + url_quote("a/b c"))`,
		Run: func(c *api.Call) (starlark.Value, error) {
			return starlark.String(strings.ReplaceAll(url.QueryEscape(dataOf(c.Arg("text"))), "+", "%20")), nil
		},
	}, {
		Name: "url_unquote", Params: "text", Doc: "Undoes `url_quote`. A `+` stays as it is, and a broken escape fails the test.", Example: `name = url_unquote("a%2Fb")`,
		Run: func(c *api.Call) (starlark.Value, error) {
			text, err := url.PathUnescape(dataOf(c.Arg("text")))
			return decoded(text, "URL-quoted", err)
		},
	}},
	Modules: []*api.Module{{
		Name: "base64",
		Doc:  "Base64, as in images, audio and binary resources.",
		Funcs: []*api.Func{{
			Name: "encode", Params: "data, url = False", Example: `base64.encode("user:password")`,
			Doc: "Encodes a string or bytes. With `url = True` it uses the URL-safe alphabet and no padding, as JSON web tokens do.",
			Run: func(c *api.Call) (starlark.Value, error) {
				encoding := base64.StdEncoding
				if c.Arg("url").Bool() {
					encoding = base64.RawURLEncoding
				}
				return starlark.String(encoding.EncodeToString([]byte(dataOf(c.Arg("data"))))), nil
			},
		}, {
			Name: "decode", Params: "text, url = False", Example: `assert.contains(base64.decode(result.content[0]["data"]), "PNG")`,
			Doc: "Returns the decoded bytes as a string. Text that is not base64 fails the test. With `url = True` it reads the URL-safe alphabet, with or without padding.",
			Run: func(c *api.Call) (starlark.Value, error) {
				encoding, text := base64.StdEncoding, dataOf(c.Arg("text"))
				if c.Arg("url").Bool() {
					encoding, text = base64.RawURLEncoding, strings.TrimRight(text, "=")
				}
				data, err := encoding.DecodeString(text)
				return decoded(string(data), "base64", err)
			},
		}},
	}},
}

func dataOf(a api.Arg) string {
	if data, isBytes := a.Value.(starlark.Bytes); isBytes {
		return string(data)
	}
	return a.Text()
}

// decoded blames the text, which usually comes from the server, and not the script.
func decoded(text, encoding string, err error) (starlark.Value, error) {
	if err != nil {
		return nil, result.Failf(result.KindAssertion, "the text is not %s: %v", encoding, err)
	}
	return starlark.String(text), nil
}

var algorithms = map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New}

func digest(c *api.Call) (starlark.Value, error) {
	algorithm := algorithms[strings.ReplaceAll(strings.ToLower(c.Arg("algorithm").Text()), "-", "")]
	if algorithm == nil {
		c.Arg("algorithm").Reject(`"md5", "sha1", "sha256" or "sha512"`)
	}
	sum := algorithm()
	if key := c.Arg("key"); key.Given() {
		sum = hmac.New(algorithm, []byte(dataOf(key)))
	}
	sum.Write([]byte(dataOf(c.Arg("data"))))
	return starlark.String(hex.EncodeToString(sum.Sum(nil))), nil
}
