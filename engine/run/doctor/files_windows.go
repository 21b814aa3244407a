package doctor

// openFiles has nothing to say, since Windows sets no such limit on sockets.
func openFiles() []Finding { return nil }
