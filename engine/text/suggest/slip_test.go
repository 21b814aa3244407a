package suggest

import "testing"

func TestMisspelt(t *testing.T) {
	for name, meant := range map[string]string{
		"dry_run": "dryRun", "DRY-RUN": "dryRun", "ID": "id", "curency": "currency", "read_fiel": "read_file", "pth": "path",
		"limet": "limit", "tags": "tag", "file_read": "read_file", "acomodation": "accommodation", "größe": "gröse",
	} {
		if got := Misspelt(name, []string{"other", meant}); got != meant {
			t.Errorf("Misspelt(%q) = %q, want %q", name, got, meant)
		}
	}
	for name, other := range map[string]string{
		"set_user": "get_user", "min_price": "max_price", "line2": "line1", "address2": "address", "test": "text", "date": "data", "ids": "id",
		"unsubscribe": "subscribe", "created_by": "created_at", "usd_to_eur": "eur_to_usd", "name": "name", "": "a", "_": "-", "product": "product_id",
	} {
		if got := Misspelt(name, []string{other}); got != "" {
			t.Errorf("Misspelt(%q) = %q, want none", name, got)
		}
	}
}
