package sandbox

import (
	"io"
	"net"
	"strconv"
)

// A published port is bridged by a Unix socket that the outside listens on. The inside keeps one
// connection waiting there, and a byte on it says that a client has come. So the outside never
// connects to anything that the server could choose.

// publish serves a port of loopback from the sandbox that has the socket.
func publish(port int, socket string, log *transcript) (stop func(), err error) {
	front, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return nil, err
	}
	back, err := net.Listen("unix", socket)
	if err != nil {
		_ = front.Close()
		return nil, err
	}
	go func() {
		for {
			client, err := front.Accept()
			if err != nil {
				return
			}
			inside, err := back.Accept()
			if err != nil {
				_ = client.Close()
				return
			}
			_, _ = inside.Write([]byte{0}) // splice meets the same error.
			go splice(client, inside, log.stream("received"), log.stream("sent"))
		}
	}()
	return func() { _, _ = front.Close(), back.Close() }, nil
}

// fetchConnections is the inside's half. It ends when the outside has gone.
func fetchConnections(socket string, port int) {
	for {
		outside, err := net.Dial("unix", socket)
		if err != nil {
			return
		}
		if _, err := outside.Read(make([]byte, 1)); err != nil {
			return
		}
		if server, err := net.Dial("tcp", "localhost:"+strconv.Itoa(port)); err != nil {
			_ = outside.Close()
		} else {
			go splice(outside, server, io.Discard, io.Discard)
		}
	}
}

// splice copies both ways until either side ends.
func splice(client, server net.Conn, fromClient, fromServer io.Writer) {
	pass := func(to, from net.Conn, log io.Writer) {
		_, _ = io.Copy(io.MultiWriter(log, to), from) // Closing tells the other side of any error.
		_, _ = client.Close(), server.Close()
	}
	go pass(server, client, fromClient)
	pass(client, server, fromServer)
}
