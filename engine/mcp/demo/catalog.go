package demo

import (
	"fmt"
	"slices"
	"strings"
)

type product struct {
	SKU         string  `json:"sku"`
	Name        string  `json:"name"`
	Category    string  `json:"category"`
	Description string  `json:"description"`
	Price       float64 `json:"price" jsonschema:"in US dollars"`
	Stock       int     `json:"stock" jsonschema:"0 means sold out"`
}

// catalog never changes: purchases use up no stock, so a load can run for ever.
var catalog = [...]product{
	{"00742", "Blue Kettle", "kitchen", "A 1.7 litre enamel kettle that whistles.", 34.5, 12},
	{"00743", "Red Kettle", "kitchen", "A 1 litre electric kettle for small counters.", 29.9, 7},
	{"01015", "Stoneware Mug", "kitchen", "Holds 350 ml and is safe in the dishwasher.", 8.25, 140},
	{"01208", "Cast Iron Pan", "kitchen", "A seasoned 26 cm pan for the hob and the oven.", 42, 18},
	{"01377", "Copper Teapot", "kitchen", "Hammered copper, with a steel strainer.", 58, 0},
	{"02044", "Desk Lamp", "office", "A dimmable LED lamp on a jointed arm.", 45.99, 25},
	{"02190", "Dotted Notebook", "office", "A5, with 192 pages that lie flat.", 6.5, 300},
	{"02561", "Fountain Pen", "office", "A medium steel nib, with two cartridges.", 24, 41},
	{"03003", "Watering Can", "garden", "Galvanised, 5 litres, with a brass rose.", 19.75, 33},
	{"03118", "Pruning Shears", "garden", "Bypass blades for stems up to 20 mm.", 22.4, 16},
	{"04420", "Wool Blanket", "home", "Herringbone lambswool, 130 by 180 cm.", 79, 9},
	{"04575", "Café Candle", "home", "Smells of roasted coffee and burns for 40 hours.", 12.8, 64},
}

func findProduct(sku string) (int, error) {
	index := slices.IndexFunc(catalog[:], func(p product) bool { return p.SKU == sku })
	if index < 0 {
		return 0, fmt.Errorf("unknown SKU %.40q: find one with search", sku)
	}
	return index, nil
}

// matching gives the products whose SKU, name or category holds every word of query.
func matching(query string) []product {
	words := strings.Fields(strings.ToLower(query))
	var found []product
	for _, p := range catalog {
		text := strings.ToLower(p.SKU + " " + p.Name + " " + p.Category)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			found = append(found, p)
		}
	}
	return found
}
