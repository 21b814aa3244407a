-- The same call as a fixed body. The tool's name is the script's argument.
function init(args)
  wrk.method = "POST"
  wrk.headers["Content-Type"] = "application/json"
  wrk.headers["Accept"] = "application/json, text/event-stream"
  wrk.body = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"' .. args[1] .. '","arguments":{"message":"hello"}}}'
end
