package agent

import (
	"slices"

	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/agent"
	"mcpe2e/engine/run/runner"
	"mcpe2e/engine/text/lazy"
)

var variantFunc = &api.Func{
	Name: "variant", Params: "name, *, descriptions = None, arguments = None, instructions = None, hide = None", Run: newVariant,
	Doc: "Returns different wording of a server to try on an agent, for `variants =` of `test` or `defaults`. `descriptions` maps tools to descriptions, and `arguments` maps tools to dicts that describe their arguments. " +
		"`instructions` replaces the servers' own, and `hide` names tools to leave out. The report compares each variant with the unchanged server.",
	Example: `clearer = agent.variant("clearer", descriptions = {"search": "Finds products and their prices."})`,
}

var variantType = &api.Type[*agent.Variant]{
	Name: "variant",
	Doc:  "What `agent.variant` returns.",
	Fields: []api.Field[*agent.Variant]{
		api.Plain("name", "Its name in ids and reports.", func(v *agent.Variant) starlark.String { return starlark.String(v.Name) }),
	},
	Show: (*agent.Variant).Label,
}

var variantName = lazy.Regexp(`^[\pL\pN_.-][\pL\pN_. -]{0,79}$`)

func newVariant(c *api.Call) (starlark.Value, error) {
	variant := &agent.Variant{Name: c.Arg("name").Text(), Descriptions: c.Arg("descriptions").WordMap(), Hide: c.Arg("hide").Texts(), Arguments: map[string]map[string]string{}}
	if !variantName().MatchString(variant.Name) {
		c.Arg("name").Reject("up to 80 letters, digits, spaces, dots, dashes and underscores")
	}
	arguments := c.Arg("arguments")
	for _, item := range arguments.Items() {
		variant.Arguments[arguments.Part(item[0]).Text()] = arguments.Part(item[1]).WordMap()
	}
	if instructions := c.Arg("instructions"); instructions.Given() {
		variant.Instructions = new(instructions.Text())
	} else if len(variant.Descriptions)+len(variant.Arguments)+len(variant.Hide) == 0 {
		return nil, c.Errorf("the variant changes nothing; the unchanged server is always tried too")
	}
	return variantType.New(variant), nil
}

// VariantsOf reads one variant or a list of them. It returns nil only where the argument is absent.
func VariantsOf(a api.Arg) (variants []runner.Variant) {
	if a.Given() {
		variants = []runner.Variant{}
	}
	for _, part := range oneOrMany(a) {
		variant, isVariant := api.Unwrap[*agent.Variant](part.Value)
		if !isVariant {
			part.Reject("what agent.variant returns")
		}
		if slices.ContainsFunc(variants, func(other runner.Variant) bool { return other.Label() == variant.Name }) {
			a.Fail("two are both called %q", variant.Name)
		}
		variants = append(variants, variant)
	}
	return variants
}
