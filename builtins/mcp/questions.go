package mcp

import (
	"go.starlark.net/starlark"

	"mcpe2e/builtins/api"
	"mcpe2e/engine/mcp/elicit"
	"mcpe2e/engine/result"
	"mcpe2e/engine/run/servers"
	"mcpe2e/engine/script/jsonvalue"
)

// Questions is the library of answers to what servers ask.
var Questions = api.Library{
	Title: "Answering a server",
	Modules: []*api.Module{{
		Name: "elicit",
		Doc: "Elicitation is a server asking the user a question during a call. A plan, passed as `elicit =`, says which questions to expect and how to answer them. " +
			"The test fails if a question does not match the plan, or if a part of the plan is left unused. " +
			"`key` is the server's key for the question, or the name of a field of its form. " +
			"A plan can also be a function, which takes each question as a dict, and returns an answer or a dict of values.",
		Funcs: []*api.Func{
			{
				Name: "accept", Params: "values = None, *, key = None, validate = True", Run: accept,
				Doc:     "Fills in a form. Fields that are left out get their defaults. The values must fit the form, unless `validate = False`.",
				Example: `client.call("cancel_order", {"order": order}, elicit = elicit.accept({"confirm": True}))`,
			},
			answerFunc(elicit.Decline, "Declines to answer the question.", `client.call("cancel_order", {"order": order}, elicit = elicit.decline())`),
			answerFunc(elicit.Cancel, "Dismisses the question without a choice.", `client.call("cancel_order", {"order": order}, elicit = elicit.cancel())`),
			answerFunc(elicit.URL, "Agrees to open the URL that the server sent. The URL is not fetched.", `link = client.call("connect_account", elicit = elicit.url()).elicitations[0]["url"]`),
			groupFunc(elicit.Sequence, "Expects each plan in turn.", `plan = elicit.sequence(elicit.accept({"city": "Oslo"}), elicit.accept({"confirm": True}))`),
			groupFunc(elicit.OneOf, "Expects one of the plans: the first that fits.", `plan = elicit.one_of(elicit.url(), elicit.accept({"code": "1234"}))`),
			groupFunc(elicit.RoundOf, "Expects all of the plans, in any order.", `plan = elicit.round_of(elicit.accept({"name": "Ada"}), elicit.decline(key = "newsletter"))`),
			{
				Name: "optional", Params: "plan", Run: func(c *api.Call) (starlark.Value, error) {
					return group(c, elicit.Optional, starlark.Tuple{c.Arg("plan").Value})
				},
				Doc:     "Allows a plan to be left unused.",
				Example: `plan = elicit.optional(elicit.accept({"confirm": True}))`,
			},
		},
	}},
}

var planType = &api.Type[*elicit.Plan]{Name: "elicit plan", Show: (*elicit.Plan).String, Held: servers.PlanFunctions}

const wantedPlan = "a plan such as elicit.accept({...}), or a function"

func accept(c *api.Call) (starlark.Value, error) {
	values := c.Arg("values")
	plan := &elicit.Plan{Kind: elicit.Accept, Key: c.Arg("key").Text(), Values: values.JSON(nil), Unchecked: !c.Arg("validate").Bool()}
	if values.Given() && plan.Values[0] != '{' {
		values.Reject("a dict")
	}
	return planType.New(plan), nil
}

func answerFunc(kind elicit.Kind, doc, example string) *api.Func {
	return &api.Func{Name: string(kind), Params: "*, key = None", Doc: doc, Example: example, Run: func(c *api.Call) (starlark.Value, error) {
		return planType.New(&elicit.Plan{Kind: kind, Key: c.Arg("key").Text()}), nil
	}}
}

func groupFunc(kind elicit.Kind, doc, example string) *api.Func {
	return &api.Func{Name: string(kind), Params: "*plans", Doc: doc, Example: example, Run: func(c *api.Call) (starlark.Value, error) {
		if len(c.Rest) == 1 {
			if list, isList := c.Rest[0].(*starlark.List); isList {
				return group(c, kind, list)
			}
		}
		return group(c, kind, c.Rest)
	}}
}

func group(c *api.Call, kind elicit.Kind, parts starlark.Indexable) (starlark.Value, error) {
	if parts.Len() == 0 {
		return nil, c.Errorf("give at least one plan")
	}
	plan := &elicit.Plan{Kind: kind}
	for i := range parts.Len() {
		part := asPlan(parts.Index(i))
		if part == nil {
			return nil, c.Errorf("got %s, want %s", api.Describe(parts.Index(i)), wantedPlan)
		}
		plan.Parts = append(plan.Parts, part)
	}
	return planType.New(plan), nil
}

// asPlan gives nil for a value that is no plan.
func asPlan(value starlark.Value) *elicit.Plan {
	if function, isFunction := value.(*starlark.Function); isFunction {
		return &elicit.Plan{Kind: elicit.Function, Function: function}
	}
	plan, _ := api.Unwrap[*elicit.Plan](value)
	return plan
}

// PlanOf reads an elicit argument. It gives nil where that is absent.
func PlanOf(a api.Arg) *elicit.Plan {
	plan := asPlan(a.Value)
	if plan == nil && a.Given() {
		a.Reject(wantedPlan)
	}
	return plan
}

// decidedPlan reads what a plan's function returned.
func decidedPlan(function starlark.Callable, returned starlark.Value) (*elicit.Plan, error) {
	if _, isDict := returned.(starlark.IterableMapping); isDict {
		values, err := jsonvalue.Append(nil, returned)
		if err != nil {
			return nil, result.Failf(result.KindScript, "the values that %s returned: %v", function.Name(), err)
		}
		return &elicit.Plan{Kind: elicit.Accept, Values: values}, nil
	}
	if plan := asPlan(returned); plan != nil && len(plan.Functions()) == 0 {
		return plan, nil
	}
	return nil, result.Failf(result.KindScript, "%s returned %s, want an answer such as elicit.decline(), or a dict of values", function.Name(), api.Describe(returned))
}
