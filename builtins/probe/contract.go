package probe

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"path/filepath"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/contract"
	"mcpe2e/engine/result"
)

func contractChanges(c *api.Call) (starlark.Value, error) {
	s, file := c.Scope, c.Arg("path").Text()
	if !filepath.IsAbs(file) {
		file = path.Join(path.Dir(s.File.Path), filepath.ToSlash(file))
	}
	var now contract.Offer
	offer := json.NewDecoder(bytes.NewReader(s.Run.Masker.MaskJSON(c.Arg("offer").JSON(nil))))
	if offer.DisallowUnknownFields(); offer.Decode(&now) != nil {
		c.Arg("offer").Reject("a dict of the lists tools, prompts, resources and resourceTemplates")
	}
	if err := s.SideEffect("a snapshot"); err != nil {
		return nil, err
	}
	if s.Run.UpdateSnapshots {
		if err := s.StageUpdate(file, now.Kinds(), now.Update); err != nil {
			return nil, err
		}
		return starlark.NewList(nil), nil
	}
	content, err := s.File.Gate.ReadContext(s.Ctx, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, result.Failf(result.KindAssertion, "there is no contract in %s", file).
			WithHint("run with --update-snapshots to store it, then read it and commit it")
	} else if err != nil {
		return nil, result.AsFailure(err, result.KindData)
	}
	old, err := contract.Decode(content)
	if err != nil {
		return nil, result.Failf(result.KindData, "cannot read the contract in %s: %v", file, err)
	}
	var changes []starlark.Value
	for _, change := range now.Since(result.MaskAll(s.File.Run.Masker, old)) {
		changes = append(changes, api.Struct(starlark.StringDict{
			"kind": starlark.String(change.Kind), "name": starlark.String(change.Name), "message": starlark.String(change.Message), "breaking": starlark.Bool(change.Breaking),
		}))
	}
	return starlark.NewList(changes), nil
}
