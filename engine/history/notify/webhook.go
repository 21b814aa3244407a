package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"mcpe2e/engine/result"
	"mcpe2e/engine/system/httpclient"
)

// webhook posts JSON to a URL, all of which but its host is a secret.
type webhook struct {
	address *url.URL
	encode  func(*Notice) ([]byte, error)
}

// Webhook posts each Notice as JSON. It has the masker hide the address.
func Webhook(address string, masker *result.Masker) (Channel, error) {
	return newWebhook(address, masker, func(notice *Notice) ([]byte, error) { return json.Marshal(notice) })
}

// Slack posts to an incoming webhook of Slack. It has the masker hide the address.
func Slack(address string, masker *result.Masker) (Channel, error) {
	return newWebhook(address, masker, slackMessage)
}

func newWebhook(address string, masker *result.Masker, encode func(*Notice) ([]byte, error)) (Channel, error) {
	address = strings.TrimSpace(address)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, result.Failf(result.KindConfig, "want an http:// or https:// URL")
	}
	masker.Add(address)
	return &webhook{parsed, encode}, nil
}

// A redirect would turn the POST into a GET, and a lost notice into a success.
var client = httpclient.NoRedirects(nil)

func (w *webhook) Send(ctx context.Context, notice *Notice) error {
	err := w.post(ctx, notice)
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	if err != nil {
		return fmt.Errorf("the webhook at %s: %w", w.address.Host, err)
	}
	return nil
}

func (w *webhook) post(ctx context.Context, notice *Notice) error {
	body, err := w.encode(notice)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("HTTP status %d", response.StatusCode) // its body may repeat the address
	}
	return nil
}

// slackEscaper keeps a server's text from making a link or a mention.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func slackMessage(notice *Notice) ([]byte, error) {
	return json.Marshal(struct {
		Text        string `json:"text"`
		Markdown    bool   `json:"mrkdwn"`
		UnfurlLinks bool   `json:"unfurl_links"`
		UnfurlMedia bool   `json:"unfurl_media"`
	}{Text: slackEscaper.Replace(notice.Title + "\n" + notice.body())})
}
