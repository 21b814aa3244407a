package ui

import (
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"sync"

	"mcpe2e/engine/report/page"
	"mcpe2e/engine/web/app"
	"mcpe2e/engine/web/app/fault"
	"mcpe2e/engine/web/kernel"
)

// assetTypes does not ask the system, whose registry may call a script plain text.
var assetTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

type asset struct{ content, version string }

var assets = sync.OnceValues(func() (map[string]asset, error) {
	sources := map[string]func() (string, error){"report.css": page.Style, "report.js": page.FilterScript}
	entries, err := files.ReadDir("assets")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		sources[entry.Name()] = func() (string, error) {
			content, err := files.ReadFile("assets/" + entry.Name())
			return string(content), err
		}
	}
	all := map[string]asset{}
	for name, read := range sources {
		content, err := read()
		if err != nil {
			return nil, err
		}
		all[name] = asset{content, fmt.Sprintf("%.6x", sha256.Sum256([]byte(content)))}
	}
	return all, nil
})

// assetPath changes with the content, so browsers may keep an asset for good.
func assetPath(name string) (string, error) {
	all, err := assets()
	return link("/assets/"+name, "v", all[name].version), err
}

func assetRoutes() []kernel.Route {
	return []kernel.Route{get("/assets/{name}", app.Nobody, func(v *visit) error {
		all, err := assets()
		if err != nil {
			return err
		}
		found, ok := all[v.name()]
		if !ok {
			return fault.NotFound.Errorf("there is no such file")
		}
		v.W.Header().Set("Content-Type", assetTypes[path.Ext(v.name())])
		if v.Form.Get("v") == found.version {
			v.W.Header().Set("Cache-Control", "max-age=31536000, immutable")
		}
		_, err = io.WriteString(v.W, found.content)
		return err
	})}
}
