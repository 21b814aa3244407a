package agent

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// imageTypes are those that providers take.
var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// Told gives what a model is told of the call. Content that it cannot take is named in the text.
func (c Call) Told() ToolResult {
	told := ToolResult{IsError: !c.OK()}
	switch {
	case c.Problem != "":
		told.Text = c.Problem
		return told
	case c.Reply.Result == nil && c.Reply.Error != nil:
		told.Text = fmt.Sprintf("MCP error %d: %s", c.Reply.Error.Code, c.Reply.Error.Message)
		return told
	}
	var texts, unseen []string
	for _, block := range gjson.GetBytes(c.Reply.Result, "content").Array() {
		kind, data := block.Get("type").String(), cmp.Or(block.Get("data").String(), block.Get("resource.blob").String())
		mimeType := cmp.Or(block.Get("mimeType").String(), block.Get("resource.mimeType").String())
		switch {
		case kind == "text":
			texts = append(texts, block.Get("text").String())
		case block.Get("resource.text").Exists():
			texts = append(texts, block.Get("resource.uri").String()+":\n"+block.Get("resource.text").String())
		case data == "":
			texts = append(texts, block.Raw)
		default:
			texts = append(texts, fmt.Sprintf("[%s of type %s]", kind, mimeType))
			unseen = append(unseen, fmt.Sprintf("%s with SHA-256 %x", kind, sha256.Sum256([]byte(data))))
			if slices.Contains(imageTypes, mimeType) {
				told.Images = append(told.Images, Image{mimeType, data})
			}
		}
	}
	told.Text = strings.Join(texts, "\n")
	if structured := string(c.Reply.Structured()); told.Text == "" {
		told.Text = structured
	} else if structured != "" && structured != told.Text {
		unseen = append(unseen, structured)
	}
	told.Unseen = strings.Join(unseen, "\n")
	return told
}
