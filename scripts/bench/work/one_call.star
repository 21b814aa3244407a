assert.eq(mcp.connect(mcp.demo()).call("echo", {"message": "hello"}).data["message"], "hello")
