package loads

// fileLimit returns 0, because Windows sets a process no practical limit on its handles.
func fileLimit() int64 { return 0 }
