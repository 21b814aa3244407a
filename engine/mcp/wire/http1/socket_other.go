//go:build !linux || race

package http1

import "net"

func direct(socket net.Conn) net.Conn { return socket }
