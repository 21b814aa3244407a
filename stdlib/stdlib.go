// Package stdlib embeds the Starlark libraries that scripts import as "@std/NAME.star".
package stdlib

import "embed"

// Files holds each library.
//
//go:embed *.star
var Files embed.FS
