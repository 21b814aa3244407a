package wire

// Disconnect ends the current session or process. Unlike after Close, the next use connects again.
func (c *Client) Disconnect() {
	if conn := c.ready.Load(); conn != nil {
		conn.close()
	}
}
