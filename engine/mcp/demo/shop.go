package demo

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
)

// keptCarts bounds the shop's memory: each cart past it replaces the oldest, with its order.
const keptCarts = 100_000

// shop holds the carts. Cart N is "cart-N" and, once paid, is also the order "order-N".
type shop struct {
	mutex  sync.Mutex
	carts  map[int]*cart
	newest int
}

type cart struct {
	quantities [len(catalog)]int
	paid       bool
	cancelled  bool
}

type lineItem struct {
	SKU      string  `json:"sku"`
	Name     string  `json:"name"`
	Price    float64 `json:"price" jsonschema:"of one, in US dollars"`
	Quantity int     `json:"quantity"`
}

type cartView struct {
	ID    string     `json:"id" jsonschema:"pass this as cart to add_to_cart, view_cart and checkout"`
	Items []lineItem `json:"items"`
	Total float64    `json:"total" jsonschema:"in US dollars"`
}

type receipt struct {
	Status string  `json:"status" jsonschema:"paid, or cancelled after cancel_order"`
	Order  string  `json:"order" jsonschema:"pass this as order to get_order and track_delivery"`
	Total  float64 `json:"total" jsonschema:"in US dollars"`
}

type orderView struct {
	receipt
	Items []lineItem `json:"items"`
}

// add puts a product in the cart with this id, or in a new cart if id is empty.
func (s *shop) add(id, sku string, quantity int) (cartView, error) {
	index, err := findProduct(sku)
	if err != nil {
		return cartView{}, err
	}
	if catalog[index].Stock == 0 {
		return cartView{}, fmt.Errorf("%s (SKU %s) is sold out", catalog[index].Name, sku)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if id == "" {
		s.newest++
		s.carts[s.newest] = &cart{}
		delete(s.carts, s.newest-keptCarts)
		id = "cart-" + strconv.Itoa(s.newest)
	}
	open, err := s.openCart(id)
	if err != nil {
		return cartView{}, err
	}
	open.quantities[index] += quantity
	return open.view(id), nil
}

func (s *shop) viewCart(id string) (cartView, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	found, err := s.find("cart", id)
	if err != nil {
		return cartView{}, err
	}
	return found.view(id), nil
}

func (s *shop) checkout(id string) (receipt, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	open, err := s.openCart(id)
	if err != nil {
		return receipt{}, err
	}
	open.paid = true
	return receipt{"paid", strings.Replace(id, "cart", "order", 1), open.view(id).Total}, nil
}

func (s *shop) order(id string) (orderView, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	found, err := s.find("order", id)
	if err != nil {
		return orderView{}, err
	}
	view := found.view(id)
	status := "paid"
	if found.cancelled {
		status = "cancelled"
	}
	return orderView{receipt{status, id, view.Total}, view.Items}, nil
}

// find looks up an id of the kind "cart" or "order". It and openCart need the mutex held.
func (s *shop) find(kind, id string) (*cart, error) {
	digits, ok := strings.CutPrefix(id, kind+"-")
	number, _ := strconv.Atoi(digits) // No cart has the number 0.
	found := s.carts[number]
	if !ok || found == nil || kind == "order" && !found.paid {
		return nil, fmt.Errorf("unknown %s %.40q", kind, id)
	}
	return found, nil
}

func (s *shop) openCart(id string) (*cart, error) {
	found, err := s.find("cart", id)
	if err == nil && found.paid {
		return nil, fmt.Errorf("%s is already checked out", id)
	}
	return found, err
}

func (c *cart) view(id string) cartView {
	view := cartView{ID: id}
	cents := 0.0
	for index, quantity := range c.quantities {
		if p := catalog[index]; quantity > 0 {
			view.Items = append(view.Items, lineItem{p.SKU, p.Name, p.Price, quantity})
			cents += math.Round(p.Price*100) * float64(quantity)
		}
	}
	view.Total = cents / 100
	return view
}
