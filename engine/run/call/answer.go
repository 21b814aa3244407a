package call

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/tidwall/gjson"

	"mcpe2e/engine/report/view"
	"mcpe2e/engine/result"
)

// JSON returns the result as the server sent it, with secrets masked, or {"error": ...} for a
// JSON-RPC error. It returns nil if the server did not answer.
func (a Answer) JSON(masker *result.Masker) json.RawMessage {
	reply := a.Reply
	if reply.Result != nil || reply.Error == nil {
		return masker.MaskJSON(reply.Result)
	}
	type rpcError struct {
		Code    int             `json:"code"`
		Message string          `json:"message"`
		Data    json.RawMessage `json:"data,omitempty"`
	}
	encoded, _ := json.Marshal(map[string]rpcError{"error": {reply.Error.Code, reply.Error.Message, reply.ErrorData}}) // the data came as JSON
	return masker.MaskJSON(encoded)
}

// Text returns a successful answer for people to read, masked and safe for a terminal. Content that is not text gets a line that describes it.
func (a Answer) Text(masker *result.Masker) string {
	answer := gjson.ParseBytes(masker.MaskJSON(a.Reply.Result))
	var parts []string
	switch a.Method {
	case Tool:
		parts = toolText(answer)
	case Resource:
		for _, contents := range answer.Get("contents").Array() {
			parts = append(parts, blockText(contents))
		}
	case Prompt:
		for _, message := range answer.Get("messages").Array() {
			parts = append(parts, message.Get("role").String()+": "+blockText(message.Get("content")))
		}
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(strings.TrimSuffix(strings.ReplaceAll(part, "\r\n", "\n"), "\n") + "\n")
	}
	return view.Printable(masker.Mask(text.String()))
}

// toolText returns each block, then the structured content unless a block has already shown it.
func toolText(answer gjson.Result) (parts []string) {
	structured := answer.Get("structuredContent")
	shown := structured.Type == gjson.Null
	for _, block := range answer.Get("content").Array() {
		text := blockText(block)
		shown = shown || gjson.Valid(text) && reflect.DeepEqual(gjson.Parse(text).Value(), structured.Value())
		parts = append(parts, indented(text))
	}
	if !shown {
		parts = append(parts, indented(structured.Raw))
	}
	return parts
}

// blockText takes a content block, or the contents of a resource.
func blockText(block gjson.Result) string {
	if embedded := block.Get("resource"); embedded.IsObject() {
		block = embedded
	}
	if text := block.Get("text"); text.Type == gjson.String {
		return text.Str
	}
	words := []string{cmp.Or(block.Get("type").String(), "resource"), block.Get("uri").String(), block.Get("mimeType").String()}
	if data := strings.TrimRight(cmp.Or(block.Get("data").String(), block.Get("blob").String()), "="); data != "" {
		words = append(words, humanize.Bytes(uint64(base64.RawStdEncoding.DecodedLen(len(data)))))
	}
	return fmt.Sprintf("[%s]", strings.Join(strings.Fields(strings.Join(words, " ")), " "))
}

// indented lays out JSON, and returns other text as it is.
func indented(text string) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(text), "", "  ") != nil {
		return text
	}
	return out.String()
}
