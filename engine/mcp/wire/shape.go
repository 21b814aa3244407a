package wire

import (
	"cmp"

	"mcpe2e/engine/mcp/crash"
	"mcpe2e/engine/mcp/wire/jsonrpc"
	"mcpe2e/engine/result"
)

// checkResult holds a result, unless it is an interim one, to the shape that its method promises.
func (r *Reply) checkResult(to *request) (err error) {
	switch {
	case to.revision == modernRevision && to.method != methodDiscover:
		r.interim, err = readResultType(to, jsonrpc.Get(r.Result, "resultType"))
	case to.method == methodCallTool && jsonrpc.Get(to.params, "task") != nil && jsonrpc.IsObject(jsonrpc.Get(r.Result, "task")):
		if to.task != TaskAlways {
			return nil // Whoever spelt the request out will follow the task too.
		}
		r.interim = interimTask
	}
	if err != nil || r.interim != "" {
		return err
	}
	return r.checkShape(to)
}

func (r *Reply) checkShape(to *request) error {
	switch to.method {
	case methodCallTool:
		return r.checkToolResult(to)
	case methodRead:
		return checkEach(to, r.Result, "contents", checkResource)
	case methodGetPrompt:
		return checkEach(to, r.Result, "messages", checkPromptMessage)
	case methodComplete:
		return checkEach(to, jsonrpc.Get(r.Result, "completion"), "values", checkCompletion)
	}
	return nil
}

func readResultType(to *request, resultType []byte) (interim string, err error) {
	switch name := jsonrpc.Unquote(resultType); {
	case string(name) == "complete":
	case string(name) == interimInput && isWork(to.method):
		return interimInput, nil
	case string(name) == interimTask && to.method == methodCallTool:
		if to.task != TaskAlways {
			to.observer.warnf("the server answers with a task although the client did not declare that extension")
		}
		return interimTask, nil
	case resultType != nil:
		return "", violation("the result of %s has the unknown resultType %s", to.method, quote(resultType))
	default:
		to.observer.warnf("the result of %s has no resultType, which revision %s demands", to.method, modernRevision)
	}
	return "", nil
}

func checkEach(to *request, object []byte, name string, check func(*request, []byte) error) error {
	list := jsonrpc.Get(object, name)
	if !jsonrpc.IsArray(list) {
		return violation("the result of %s has no %q list", to.method, name)
	}
	for item := range jsonrpc.Items(list) {
		if err := check(to, item); err != nil {
			return err
		}
	}
	return nil
}

type toolResult struct{ content, structured, isError, misspeltIsError []byte }

func splitToolResult(object []byte) (parts toolResult, err error) {
	for key, value := range jsonrpc.Members(object) {
		var part *[]byte
		switch string(key) {
		case "content":
			part = &parts.content
		case "structuredContent":
			part = &parts.structured
		case "isError":
			part = &parts.isError
		case "is_error":
			part = &parts.misspeltIsError
		default:
			continue
		}
		if *part != nil {
			err = violation("the tool's result has %q twice", key)
		}
		*part = value
	}
	return parts, err
}

func (r *Reply) checkToolResult(to *request) error {
	parts, err := splitToolResult(r.Result)
	if err != nil {
		return err
	}
	failed := string(parts.isError) == "true"
	switch {
	case !failed && !jsonrpc.IsAbsent(parts.isError) && string(parts.isError) != "false":
		return violation("the result of tool %q has isError %s, which is neither true nor false", to.name, quote(parts.isError))
	case !failed && string(parts.misspeltIsError) == "true":
		to.observer.warnf("tool %q reports failure with is_error; other clients look only for isError", to.name)
		failed = true
	case string(parts.isError) == "null":
		to.observer.warnf("the result of tool %q has a null isError", to.name)
	}
	if err := checkContent(to, parts, failed); err != nil {
		return err
	}
	if failed {
		r.Error = &result.Failure{Kind: result.KindToolError, Message: cmp.Or(r.Text(), string(r.Structured()))}
		if crash.IsMasked(r.Error.Message) {
			r.Error.Hint = "the tool raised an exception, and the Python SDK wrote its text only to the server's log; to send a message to the client, raise ToolError"
		}
		return nil
	}
	if parts.structured != nil && !jsonrpc.IsObject(parts.structured) && to.revision != modernRevision {
		to.observer.warnf("the structuredContent of tool %q is not an object, which revision %s demands", to.name, to.revision)
	}
	return to.promised.checkOutput(to.observer, parts.structured)
}

func checkContent(to *request, parts toolResult, failed bool) error {
	if jsonrpc.IsAbsent(parts.content) && (failed || !jsonrpc.IsAbsent(parts.structured)) {
		to.observer.warnf(`the result of tool %q has no "content" list`, to.name)
		return nil
	}
	if !jsonrpc.IsArray(parts.content) {
		return violation(`the result of tool %q has no "content" list`, to.name)
	}
	for block := range jsonrpc.Items(parts.content) {
		if err := checkBlock(to, block); err != nil {
			return err
		}
	}
	return nil
}

func checkBlock(to *request, block []byte) error {
	blockType := jsonrpc.Get(block, "type")
	switch string(jsonrpc.Unquote(blockType)) {
	case "":
		return violation("a content block from %q has no type: %s", to.name, quote(block))
	case "text":
		return needString(to, block, "text", "text")
	case "image", "audio":
		expectString(to, block, "a media block", "mimeType")
		return needString(to, block, "media", "data")
	case "resource_link":
		expectString(to, block, "a resource link", "name")
		return needString(to, block, "resource_link", "uri")
	case "resource":
		return checkResource(to, jsonrpc.Get(block, "resource"))
	}
	to.observer.warnf("a content block from %q has the unknown type %s", to.name, quote(blockType))
	return nil
}

// needString fails a block that means nothing without the member.
func needString(to *request, block []byte, blockType, member string) error {
	if !jsonrpc.IsString(jsonrpc.Get(block, member)) {
		return violation("a %s block from %q has no string %q: %s", blockType, to.name, member, quote(block))
	}
	return nil
}

func expectString(to *request, object []byte, what, member string) {
	if !jsonrpc.IsString(jsonrpc.Get(object, member)) {
		to.observer.warnf("%s in a result of %s has no %s", what, to.method, member)
	}
}

func checkResource(to *request, resource []byte) error {
	if !jsonrpc.IsString(jsonrpc.Get(resource, "text")) && !jsonrpc.IsString(jsonrpc.Get(resource, "blob")) {
		return violation("a resource from %q has neither text nor blob: %s", to.name, quote(resource))
	}
	expectString(to, resource, "a resource", "uri")
	return nil
}

func checkPromptMessage(to *request, message []byte) error {
	if role := jsonrpc.String(jsonrpc.Get(message, "role")); role != "user" && role != "assistant" {
		to.observer.warnf("a message of prompt %q has a role other than user or assistant", to.name)
	}
	return checkBlock(to, jsonrpc.Get(message, "content"))
}

func checkCompletion(_ *request, value []byte) error {
	if !jsonrpc.IsString(value) {
		return violation("a completion is %s, not a string", quote(value))
	}
	return nil
}
