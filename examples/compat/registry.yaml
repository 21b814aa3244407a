# mcpe2e compat run examples/compat/registry.yaml --matrix matrix.html
servers:
  - name: memory
    description: Keeps a knowledge graph in a file
    repository: https://github.com/modelcontextprotocol/servers
    package: "@modelcontextprotocol/server-memory"
    install: npx
    version: 2026.8.31
    tier: core
    env_vars: {MEMORY_FILE_PATH: /tmp/graph.jsonl}
    test_config:
      expected_tools: [create_entities, search_nodes]
      sample_tools:
        - {name: create_entities, args: {entities: [{name: kettle, entityType: product, observations: [is blue]}]}}
        - {name: search_nodes, args: {query: blue}, expect: kettle}

  - name: time
    package: mcp-server-time
    install: pip
    version: 2026.10.19
    test_config:
      sample_tools:
        - {name: get_current_time, args: {timezone: UTC}}
