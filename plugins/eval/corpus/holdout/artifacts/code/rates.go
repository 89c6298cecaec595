// Package rates serves exchange rates from an upstream service, with a cache.
package rates

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"
)

const maxAge = time.Minute

type entry struct {
	rate    float64
	fetched time.Time
}

// Client is safe for use by many goroutines.
type Client struct {
	http  *http.Client
	mu    sync.RWMutex
	cache map[string]entry
}

// New returns a client with an empty cache.
func New() *Client {
	return &Client{
		http:  &http.Client{Timeout: 5 * time.Second},
		cache: map[string]entry{},
	}
}

// Rate returns the price of one euro in the given currency.
func (c *Client) Rate(ctx context.Context, currency string) (float64, error) {
	c.mu.RLock()
	cached, ok := c.cache[currency]
	c.mu.RUnlock()
	if ok && time.Since(cached.fetched) < maxAge {
		return cached.rate, nil
	}
	rate, err := c.fetch(ctx, currency)
	if err != nil {
		return 0, fmt.Errorf("rate for %q: %w", currency, err)
	}
	c.mu.RLock()
	c.cache[currency] = entry{rate, time.Now()}
	c.mu.RUnlock()
	return rate, nil
}

func (c *Client) fetch(ctx context.Context, currency string) (float64, error) {
	address := "https://rates.example.net/eur?to=" + url.QueryEscape(currency)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return 0, err
	}
	if resp.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("upstream answered %s", resp.Status)
	}
	defer resp.Body.Close()

	var body struct {
		Rate float64 `json:"rate"`
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, 4096)).Decode(&body); err != nil {
		return 0, err
	}
	if body.Rate <= 0 {
		return 0, fmt.Errorf("upstream gave the rate %v", body.Rate)
	}
	return body.Rate, nil
}
