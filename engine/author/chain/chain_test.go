package chain

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestWords(t *testing.T) {
	for name, want := range map[string]string{
		"listEntities": "list entity", "get-URL_status": "get url status", "userIDs": "user id", "HTMLPage": "html page", "search_boxes": "search box",
	} {
		if got := strings.Join(Words(name), " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestFitOf(t *testing.T) {
	for _, c := range []struct {
		argument, offered Name
		want              Fit
	}{
		{Name{Key: "ticket_id"}, Name{Tool: "create_ticket", Key: "id"}, Certain},
		{Name{Key: "cart_id"}, Name{Tool: "anything", Key: "cart"}, Certain},
		{Name{Key: "entityNames"}, Name{Tool: "store", Parent: "entities", Key: "name"}, Certain},
		{Name{Tool: "delete_comment", Key: "id"}, Name{Tool: "add_comment_to_ticket", Key: "id"}, Certain},
		{Name{Tool: "delete_ticket", Key: "id"}, Name{Tool: "add_comment_to_ticket", Key: "id"}, Likely},
		{Name{Key: "cart_id"}, Name{Tool: "add_book_to_cart", Key: "id"}, Likely},
		{Name{Key: "sheet"}, Name{Tool: "create_sheet", Key: "new_name"}, Certain},
		{Name{Key: "user_id"}, Name{Tool: "create_note", Key: "id"}, Possible},
		{Name{Key: "ticket_id"}, Name{Tool: "create_ticket", Key: "title"}, None},
		{Name{Key: "ticket_id"}, Name{Tool: "list_tickets", Key: "ticket_count"}, None},
	} {
		if got := FitOf(c.argument, c.offered); got != c.want {
			t.Errorf("%v from %v: got %d, want %d", c.argument, c.offered, got, c.want)
		}
	}
}

func TestLeaves(t *testing.T) {
	got := ""
	for _, leaf := range append(Leaves(gjson.Parse(`{"rows":[{"id":1},{"id":2},{"id":3}]}`), 2), TextLeaves("Saved as memo 12.\n- #7 Milk\nignored 3", 2)...) {
		got += fmt.Sprintf("%s %s %s; ", leaf.Shape, leaf.Path, leaf.Value.Raw)
	}
	if want := `rows[].id ["rows"][0]["id"] 1; rows[].id ["rows"][1]["id"] 2; text:memo  "12"; text:id  "7"; `; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
