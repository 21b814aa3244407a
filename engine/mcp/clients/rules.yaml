# What each finding of `mcpe2e check` does to real clients and model providers.
#
# A finding's kind is its check's name, unless the check gives a `rule`. Slashes separate ever narrower kinds, and for each
# client the narrowest kind with a row that names it decides. Among rows of one kind, the first decides.
#
#   findings   the kinds that the row covers
#   works, degraded, breaks, unknown
#              clients by id, or "sdks", "agents" or "providers" for all of a kind
#   era        limits the row to clients that speak this era with the server
#   only       the finding concerns no client that a row does not name
#   also       other clients that the source reports trouble for
#   source     a make target that reproduces the row with the real client, or the address of a report
#   seen       the version or month of a report; a make target runs the version below
#
# An SDK or agent that no row names is unknown. So it is after a failure that has no row, while a warning with none troubles
# nobody. A provider sees only tools' definitions, so nothing concerns it unless a row names it.

clients:
  - {id: typescript, name: TypeScript SDK, kind: sdks, version: 1.32.3, eras: [legacy]}
  - {id: typescript-2, name: TypeScript SDK 2, kind: sdks, version: 2.6.0, eras: [legacy]}
  - {id: python, name: Python SDK, kind: sdks, version: 2.4.1, eras: [modern, legacy]}
  - {id: go, name: Go SDK, kind: sdks, version: 1.9.1, eras: [modern, legacy]}
  - {id: claude-code, name: Claude Code, kind: agents, version: 2.1.358, eras: [modern, legacy]}
  - {id: codex, name: Codex, kind: agents, version: 0.177.3, eras: [legacy]}
  - {id: gemini-cli, name: Gemini CLI, kind: agents, version: 0.72.0, eras: [legacy]}
  - {id: anthropic, name: Anthropic API, kind: providers}
  - {id: openai, name: OpenAI API, kind: providers}
  - {id: gemini, name: Gemini API, kind: providers}

# mcpe2e's own client forgives some faults that no check looks for. A part of each of its warnings names the kind of finding.
warnings:
  in events named: framing/event_name
  without the blank line: framing/unfinished_event
  byte order mark: framing
  sends JSON-RPC batches: framing
  sends requests of its own: unexplained
  the client did not declare: unexplained

rules:
  # Findings that say nothing of clients, and those that leave all in doubt.
  - {findings: [contract, crash, other_text, nameless], only: true}
  - {findings: [unexplained, endless_pages, framing, accepted, listening_stream], unknown: [sdks, agents]}
  - {findings: [pinned_revision], unknown: [python, go, claude-code], only: true}
  - {findings: [unexplained/providers, list_fails/tools], unknown: [providers]}

  # Rules that a server may break with no harm to a client that keeps its own.
  - findings: [
      accepted/204, boundaries, ended_session, header_mismatch, listening_stream/404, not_a_uri, origin, ping, request_metadata,
      revision_header, session_id/space, unknown_method, unknown_resource, unknown_revision, unknown_tool, changed_id/string,
    ]
    works: [sdks, agents]
    source: &run make test-clients
  - {findings: [accepted/200], works: [sdks, claude-code, gemini-cli], source: *run}
  - {findings: [listening_stream/400, listening_stream/500], works: [sdks, claude-code, codex], breaks: [gemini-cli], source: *run}

  # Transports and JSON-RPC.
  - {findings: [go_client], breaks: [go], only: true, source: the check itself runs this client}
  - {findings: [no_handshake], breaks: [typescript, typescript-2, codex, gemini-cli], works: [python, go, claude-code], source: *run}
  - {findings: [current_transport], breaks: [codex], works: [sdks, agents], source: *run}
  - {findings: [discover_first/exits], breaks: [python, go], works: [sdks, agents], source: *run}
  - {findings: [discover_first/unanswered, clean_stdout, changed_id/quoted], breaks: [go], works: [sdks, agents], source: *run}
  - {findings: [discover_first], breaks: [go], works: [typescript, typescript-2, codex, gemini-cli], source: "the check itself runs the Go client, and the others send no server/discover"}
  - {findings: [changed_id/zero], breaks: [typescript, typescript-2], works: [python, go], source: *run}
  - {findings: [notifications], breaks: [go, gemini-cli], works: [sdks, agents], source: *run}
  - {findings: [framing/event_name], breaks: [sdks], source: *run}
  - {findings: [framing/unfinished_event], breaks: [typescript, typescript-2, python], works: [go], source: *run}
  - {findings: [content_type, envelope/no_version], breaks: [sdks, agents], source: *run}
  - {findings: [envelope/result_and_error], breaks: [typescript, typescript-2, agents], works: [python, go], source: *run}
  - {findings: [envelope/extra_member], breaks: [typescript, typescript-2, claude-code, gemini-cli], works: [python, go, codex], source: *run}
  - {findings: [cancellation], degraded: [sdks], source: *run}
  - {findings: [list_fails], breaks: [sdks], source: *run}
  - {findings: [undeclared], degraded: [typescript-2], works: [sdks], source: *run}

  - {findings: [sticky_session], breaks: [typescript, typescript-2, go], works: [python], source: *run}

  # Authorization, for a client that signs in by OAuth. One that must be given a client id first is degraded.
  - {findings: [api_key], only: true}
  - {findings: [missing_token, wrong_token, resource_metadata, issuer_metadata], unknown: [sdks, agents]}
  - {findings: [resource_metadata/own_issuer, resource_metadata/no_challenge], works: [sdks], source: *run}
  - {findings: [resource_metadata/dead_link], breaks: [typescript, typescript-2], works: [python, go], source: *run}
  - {findings: [resource_metadata/origin], breaks: [go], works: [sdks], source: *run}
  - {findings: [issuer_metadata/other_issuer], works: [typescript], breaks: [sdks], source: *run}
  - {findings: [issuer_metadata/slash], breaks: [python], works: [sdks], source: *run}
  - {findings: [issuer_metadata/pkce_unlisted], works: [typescript, typescript-2], breaks: [python, go], source: *run}
  - {findings: [issuer_metadata/no_registration], degraded: [sdks], source: *run}
  - findings: [
      missing_token/403, missing_token/other, resource_metadata/missing, resource_metadata/other_resource, resource_metadata/no_issuer,
      issuer_metadata/no_endpoint, issuer_metadata/no_s256,
    ]
    breaks: [sdks]
    source: *run

  # Types. After the kind come the result and the members that lead to the value.
  - {findings: [null_optional], breaks: [typescript, typescript-2], works: [python, go], source: *run}
  - {findings: [null_required, missing_member, wrong_value], breaks: [typescript, typescript-2, python], works: [go], source: *run}
  - {findings: [wrong_type], breaks: [sdks], source: *run}
  - {findings: [convertible_type], breaks: [typescript, typescript-2, go], works: [python], source: *run}
  - {findings: [null_optional/call/isError], breaks: [python], source: *run}
  - {findings: [missing_member/call/content], works: [typescript, typescript-2], source: *run}
  - {findings: [missing_member/call/content/type], era: modern, works: [python], source: *run}
  - findings: [missing_member/call/content/type, null_required/call/content/type, null_required/call/content/*, wrong_value/call/content/type]
    breaks: [sdks]
    source: *run
  - findings: [
      missing_member/call/content/text, missing_member/call/content/image, missing_member/call/content/audio,
      missing_member/call/content/resource, missing_member/call/content/resource_link,
    ]
    breaks: [typescript, typescript-2]
    source: *run
  - findings: [wrong_value/call/content/image/data, wrong_value/call/content/audio/data, wrong_value/call/content/resource/resource/blob]
    works: [python]
    breaks: [go]
    source: *run
  - findings: [
      wrong_value/resources/resources/annotations/lastModified, wrong_value/templates/resourceTemplates/annotations/lastModified,
      wrong_value/call/content/text/annotations/lastModified, wrong_value/call/content/resource_link/annotations/lastModified,
    ]
    works: [python]
    source: *run
  - findings: [
      wrong_type/handshake/capabilities/experimental/*, wrong_type/discovery/capabilities/experimental/*, wrong_type/call/structuredContent,
      wrong_type/tools/tools/execution, wrong_type/tools/tools/inputSchema, wrong_type/tools/tools/outputSchema,
    ]
    works: [go]
    source: *run
  - findings: [
      wrong_type/tools/tools/inputSchema/properties/*, wrong_type/tools/tools/outputSchema/properties/*,
      null_required/tools/tools/inputSchema/properties/*, null_required/tools/tools/outputSchema/properties/*,
    ]
    works: [typescript-2]
    source: *run
  - findings: [convertible_type/tools/tools/inputSchema/properties/*, convertible_type/tools/tools/outputSchema/properties/*]
    works: [typescript-2, go]
    source: *run
  - findings: [
      wrong_type/discovery/_meta/io.modelcontextprotocol/serverInfo, null_required/discovery/_meta, missing_member/discovery/_meta,
      wrong_value/discovery/_meta, missing_member/discovery/resultType, missing_member/discovery/ttlMs, missing_member/discovery/cacheScope,
    ]
    works: [python, go]
    source: *run

  # Types, as the agents take them. Only their effect on tools has been tested.
  - findings: [
      null_optional/handshake, null_required/handshake, missing_member/handshake, wrong_type/handshake, wrong_value/handshake, convertible_type/handshake,
      null_optional/tools, null_required/tools, missing_member/tools, wrong_type/tools, wrong_value/tools, convertible_type/tools,
      null_optional/call, null_required/call, wrong_type/call, wrong_value/call, convertible_type/call,
      null_optional/prompts, null_required/prompts, wrong_value/resources,
    ]
    breaks: [gemini-cli]
    source: *run
  - {findings: [null_optional/call/structuredContent], works: [gemini-cli], source: *run}
  - {findings: [null_optional/handshake, null_optional/tools, null_optional/call], works: [codex], source: *run}
  - findings: [
      null_required/handshake, missing_member/handshake, wrong_type/handshake, convertible_type/handshake,
      null_required/tools, missing_member/tools, wrong_type/tools, convertible_type/tools,
      null_required/call, missing_member/call, wrong_type/call, convertible_type/call, wrong_value/call/content/type,
    ]
    breaks: [codex]
    source: *run
  - findings: [
      null_required/tools/tools/inputSchema, null_required/tools/tools/outputSchema, missing_member/tools/tools/inputSchema/type,
      missing_member/tools/tools/outputSchema, wrong_type/tools/tools/inputSchema, wrong_type/tools/tools/outputSchema, wrong_type/tools/tools/execution,
      convertible_type/tools/tools/inputSchema, convertible_type/tools/tools/outputSchema, null_optional/tools/tools/inputSchema,
      null_required/call/content, missing_member/call/content, wrong_type/call/structuredContent,
    ]
    unknown: [codex]
  - findings: [
      null_optional/handshake, null_required/handshake, missing_member/handshake, wrong_type/handshake, convertible_type/handshake,
      null_optional/discovery, null_required/discovery/capabilities, wrong_type/discovery/capabilities, convertible_type/discovery/capabilities,
      null_optional/call, null_required/call, missing_member/call, wrong_type/call, convertible_type/call, wrong_value/call,
      null_optional/tools/_meta, undeclared/tools,
    ]
    breaks: [claude-code]
    source: *run
  - findings: [
      null_optional/tools, null_optional/discovery/_meta/io.modelcontextprotocol/serverInfo,
      missing_member/call/resultType, missing_member/tools/resultType, missing_member/tools/ttlMs, missing_member/tools/cacheScope,
    ]
    works: [claude-code]
    source: *run
  - findings: [null_required/tools/tools, missing_member/tools/tools, wrong_type/tools/tools, convertible_type/tools/tools, wrong_value/tools/tools]
    degraded: [claude-code]
    source: *run
  - findings: [
      missing_member/call/content, null_required/tools/tools/outputSchema, missing_member/tools/tools/outputSchema,
      wrong_type/tools/tools/outputSchema, wrong_value/tools/tools/outputSchema,
      convertible_type/tools/tools/inputSchema, convertible_type/tools/tools/outputSchema,
    ]
    unknown: [claude-code]

  # Answers.
  - {findings: [output_format], breaks: [typescript, typescript-2, gemini-cli], works: [python, go, codex], source: *run}
  - {findings: [output_mismatch], breaks: [typescript, typescript-2, python, gemini-cli], works: [go, codex], source: *run}
  - {findings: [output_mismatch/absent], works: [gemini-cli], source: *run}
  - {findings: [output_format, output_mismatch], era: legacy, works: [claude-code], source: *run}
  - {findings: [output_format, output_mismatch], era: modern, breaks: [claude-code], source: *run}
  - {findings: [output_format], also: [Cursor], source: "https://github.com/Wh1isper/mcp-email-server/issues/64"}
  - {findings: [long_answer], works: [sdks], degraded: [agents], source: *run}
  - {findings: [large_answer], works: [sdks, claude-code], degraded: [codex, gemini-cli], source: *run}
  - {findings: [no_text], works: [sdks, claude-code, codex], degraded: [gemini-cli], source: *run}
  - {findings: [no_text], also: [Claude Desktop], source: "https://github.com/seuros/action_mcp/issues/181"}
  - {findings: [bad_schema/output], works: [go, codex], source: *run}
  - {findings: [bad_schema/output/reference, bad_schema/output/type], breaks: [typescript, typescript-2, python], source: *run}
  - {findings: [bad_schema/output/tuple], works: [typescript, gemini-cli], breaks: [typescript-2, python], source: *run}
  - {findings: [bad_schema/output], era: legacy, works: [claude-code], source: *run}

  # Definitions that trouble providers. An agent that passes one on to its provider is unknown, unless the provider takes it.
  - findings: [argument_name, bad_schema/input, many_tools, no_items, no_properties, root_keyword, tool_name, tuple_items]
    works: [sdks]
    source: *run
  - {findings: [argument_name, bad_schema/input/type], degraded: [claude-code], source: *run}
  - {findings: [tuple_items, bad_schema/input/invalid], degraded: [claude-code, codex], source: *run}
  - {findings: [root_keyword/combination], works: [claude-code], source: *run}
  - {findings: [root_keyword/not, bad_schema/input/type], works: [codex], source: *run}
  - {findings: [no_items], works: [claude-code, codex], source: *run}
  - {findings: [no_properties, tool_name/dot, tool_name/odd, tool_name/start], works: [agents], source: *run}
  - {findings: [tool_name/long, tool_name/too_long], works: [gemini-cli], source: *run}

  - {findings: [argument_name], breaks: [anthropic], source: "https://github.com/anthropics/claude-code/issues/79418", seen: 2026-08}
  - {findings: [tuple_items, bad_schema/input/invalid, bad_schema/input/type], breaks: [anthropic], source: "https://github.com/hyperdxio/hyperdx/pull/2925", seen: 2026-08}
  - {findings: [tuple_items], breaks: [gemini], also: [ChatGPT], source: "https://github.com/oomkapwn/enquire-mcp/pull/362", seen: 2026-07}
  - {findings: [root_keyword/combination], breaks: [anthropic], source: "https://github.com/makenotion/notion-mcp-server/issues/341", seen: 2026-08}
  - {findings: [root_keyword], breaks: [openai], source: "https://github.com/chatanywhere/GPT_API_free/issues/403", seen: 2025-06}
  - {findings: [no_items], breaks: [openai], source: "https://github.com/spacelift-io/spacectl/issues/402", seen: 2026-03}
  - {findings: [no_items], breaks: [gemini], works: [anthropic], source: "https://github.com/wecode-ai/Wegent/pull/1274", seen: 2026-06}
  - {findings: [no_items], also: [VS Code], source: "https://github.com/agentscope-ai/ReMe/issues/84", seen: 2026-01}
  - {findings: [no_properties], breaks: [openai], source: "https://github.com/containers/kubernetes-mcp-server/issues/717", seen: 2026-02}
  - {findings: [no_properties], works: [gemini], source: "https://github.com/karakeep-app/karakeep/issues/1831", seen: 2025-08}
  - findings: [no_properties]
    works: [anthropic]
    source: https://github.com/anthropics/anthropic-sdk-python/blob/052d9dd/src/anthropic/types/tool_param.py
    seen: commit 052d9dd
  - {findings: [many_tools], breaks: [openai], source: "https://github.com/zed-industries/zed/issues/42393", seen: 2025-11}
  - {findings: [tool_name/long, tool_name/start], works: [anthropic], source: &names "https://github.com/netclaw-dev/netclaw/issues/1133", seen: 2026-05}
  - {findings: [tool_name], breaks: [anthropic], source: *names, seen: 2026-05}
  - findings: [tool_name/start]
    works: [openai]
    source: &openai https://github.com/openai/openai-python/blob/7db7fde/src/openai/types/shared_params/function_definition.py
    seen: commit 7db7fde
  - {findings: [tool_name], breaks: [openai], source: *openai, seen: commit 7db7fde}
  - {findings: [tool_name/dot], works: [gemini], source: &gemini "https://github.com/mcp-router/mcp-router/issues/176", seen: 2026-02}
  - {findings: [tool_name/odd, tool_name/start, tool_name/too_long], breaks: [gemini], source: *gemini, seen: 2026-02}
  - {findings: [tool_name/dot], also: [Claude Desktop], source: "https://github.com/evoila/meho/issues/2745", seen: 2026-08}
  - findings: [
      argument_name, bad_schema/input, many_tools, root_keyword, tool_name, tuple_items,
      missing_member/tools/tools/name, null_required/tools/tools/name, wrong_type/tools/tools/name,
      missing_member/tools/tools/inputSchema, null_required/tools/tools/inputSchema, wrong_type/tools/tools/inputSchema, wrong_value/tools/tools/inputSchema,
    ]
    unknown: [providers]
