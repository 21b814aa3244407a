# Published servers, pinned. Every credential is a dummy. docs/compat.md says how to add one.
# A second version is an earlier release to compare with. services/routes.json holds what the stand-in answers.
# popularity is downloads a month for npm, and the rank by downloads for PyPI.

services:
  postgres: |
    PATH=$(ls -d /usr/lib/postgresql/*/bin | tail -n 1):$PATH
    initdb --no-sync --no-locale --auth=trust --username=postgres /tmp/postgres >/dev/null
    pg_ctl start --silent --pgdata=/tmp/postgres --log=/tmp/postgres.log --options='-k /tmp'
  redis: |
    redis-server --daemonize yes --dir /tmp
    until redis-cli ping 2>/dev/null; do sleep 0.05; done
  memcached: memcached --daemon --listen=127.0.0.1
  stand-in: '"$MCPE2E_SERVICES/stand-in"'
  chromium: ln -s "$MCPE2E_SERVICES/chromium" /tmp/chromium
  lean-project: touch lean-toolchain lakefile.toml
  mariadb: '"$MCPE2E_SERVICES/mariadb"'
  workbook: cp "$MCPE2E_SERVICES/prices.xlsx" /tmp

servers:
  - name: everything
    description: Exercises every feature of the protocol
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-everything"
    install: npx
    versions: [2026.8.31, 2026.1.26]
    tier: core
    category: reference
    popularity: 244826
    transports: [stdio, http, sse]
    serve:
      http: {args: [streamableHttp], env_vars: {PORT: "{port}"}}
      sse: {args: [sse], env_vars: {PORT: "{port}"}}
    test_config:
      expected_tools: [echo, get-sum]
      expected_resources: ["demo://resource/static/document/architecture.md"]
      sample_tools:
        - {name: echo, args: {message: hello}, expect: "^Echo: hello$"}
        - {name: get-sum, args: {a: 2, b: 3}, expect: is 5}
        - {name: get-structured-content, args: {location: Chicago}, expect: drizzle}
        - {name: get-tiny-image, expect: MCP logo}
        - {name: get-resource-links, args: {count: 2}, expect: 2 resource links}
        - {name: get-resource-reference, args: {resourceId: 1}, expect: "demo://resource/dynamic/text/1"}
        - {name: trigger-long-running-operation, args: {duration: 0.1, steps: 2}, expect: completed}

  - name: filesystem
    description: Reads and writes files below given folders
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-filesystem"
    install: npx
    versions: [2026.8.31, 2026.1.14]
    tier: core
    category: files
    popularity: 1133453
    args: [/tmp]
    test_config:
      expected_tools: [read_text_file, write_file, list_directory]
      sample_tools:
        - {name: read_text_file, args: {path: /tmp/seed.txt}, setup: echo seeded > /tmp/seed.txt, expect: ^seeded}
        - {name: write_file, args: {path: /tmp/note.txt, content: hello}}
        - {name: list_directory, args: {path: /tmp}, expect: note\.txt}

  - name: memory
    description: Keeps a knowledge graph in a file
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-memory"
    install: npx
    versions: [2026.8.31, 2025.4.25]
    tier: core
    category: memory
    popularity: 261331
    env_vars: {MEMORY_FILE_PATH: /tmp/graph.jsonl}
    test_config:
      sample_tools:
        - {name: create_entities, args: {entities: [{name: kettle, entityType: product, observations: [is blue]}]}}
        - {name: search_nodes, args: {query: blue}, expect: kettle}

  - name: sequential-thinking
    description: Records a chain of thoughts
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-sequential-thinking"
    install: npx
    versions: [2026.8.31, 2025.7.1]
    tier: core
    category: reasoning
    popularity: 297027
    test_config:
      sample_tools:
        - name: sequentialthinking
          args: {thought: First step, thoughtNumber: 1, totalThoughts: 2, nextThoughtNeeded: true}
          expect: '"thoughtHistoryLength": 1'

  - name: postgres
    description: Read-only queries of PostgreSQL
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-postgres"
    install: npx
    versions: [0.6.2, 0.3.0]
    tier: core
    category: database
    popularity: 251900
    args: ["postgresql://postgres@127.0.0.1/postgres"]
    requires_service: postgres
    test_config:
      timeout_seconds: 60
      sample_tools:
        - {name: query, args: {sql: select 6 * 7 as answer}, expect: '"answer": 42'}

  - name: sqlite
    description: Queries a SQLite file
    repository: https://github.com/arifulislamat/database-mcp
    maintainer: arifulislamat
    package: database-mcp-sqlite
    install: pip
    versions: [0.2.1, 0.1.0]
    tier: core
    category: database
    args: [--dsn, /tmp/shop.db, --allow-write]
    test_config:
      sample_tools:
        - {name: execute_sql, args: {sql: create table prices as select 6 * 7 as price}, setup: touch /tmp/shop.db}
        - {name: execute_sql, args: {sql: select price from prices}, expect: '"price":42'}

  - name: redis
    description: Keys and values in Redis
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-redis"
    install: npx
    version: 2025.4.25
    tier: core
    category: database
    popularity: 8147
    args: ["redis://127.0.0.1:6379"]
    requires_service: redis
    test_config:
      sample_tools:
        - {name: set, args: {key: colour, value: blue}}
        - {name: get, args: {key: colour}, expect: blue}

  - name: github
    description: Repositories, issues and pull requests on GitHub
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-github"
    install: npx
    versions: [2025.4.8, 2025.1.23]
    tier: core
    category: development
    popularity: 280864
    env_vars: [GITHUB_PERSONAL_ACCESS_TOKEN]
    requires_service: stand-in
    test_config:
      expected_tools: [create_issue, search_repositories]
      sample_tools:
        - {name: get_issue, args: {owner: example, repo: shop, issue_number: 7}, expect: The lid leaks}

  - name: git
    description: Works on a local Git repository
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: mcp-server-git
    install: pip
    versions: [2026.10.19, 2026.8.18]
    tier: core
    category: development
    popularity: rank 4167
    test_config:
      sample_tools:
        - {name: git_status, args: {repo_path: /tmp/repo}, setup: git init -q /tmp/repo && touch /tmp/repo/notes.txt, expect: notes\.txt}

  - name: time
    description: Tells and converts the time
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: mcp-server-time
    install: pip
    versions: [2026.10.19, 2026.8.18]
    tier: core
    category: utility
    popularity: rank 7873
    test_config:
      sample_tools:
        - {name: convert_time, args: {source_timezone: UTC, time: "12:00", target_timezone: Asia/Tokyo}, expect: 'T21:00:00\+09:00'}

  - name: fetch
    description: Fetches a web page
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: mcp-server-fetch
    install: pip
    versions: [2026.10.24, 2026.8.18]
    tier: core
    category: web
    popularity: rank 4216
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: fetch, args: {url: "https://shop.example/care.txt", raw: true}, expect: Descale it monthly}

  - name: playwright
    description: Drives a browser through Playwright
    repository: https://github.com/microsoft/playwright-mcp
    maintainer: microsoft
    package: "@playwright/mcp"
    install: npx
    versions: [0.0.83, 0.0.68]
    tier: core
    category: browser
    popularity: 6293363
    args: [--headless, --isolated, --executable-path, /tmp/chromium]
    memory_mb: 2048
    requires_service: [stand-in, chromium]
    transports: [stdio, http, sse]
    serve:
      http: {args: [--host, 127.0.0.1, --port, "{port}", --allowed-hosts, "127.0.0.1:{port},localhost:{port}"]}
      sse: {args: [--host, 127.0.0.1, --port, "{port}", --allowed-hosts, "127.0.0.1:{port},localhost:{port}"]}
    test_config:
      timeout_seconds: 30
      expected_tools: [browser_navigate, browser_snapshot]
      sample_tools:
        - {name: browser_navigate, args: {url: "http://shop.example/"}, expect: "Page Title: total-42"}

  - name: chrome-devtools
    description: Inspects and drives Chrome
    repository: https://github.com/ChromeDevTools/chrome-devtools-mcp
    maintainer: ChromeDevTools
    package: chrome-devtools-mcp
    install: npx
    versions: [1.11.0, 0.26.0]
    tier: core
    category: browser
    popularity: 1848520
    args: [--headless, --isolated, --no-usage-statistics, --executable-path, /tmp/chromium]
    memory_mb: 2048
    requires_service: [stand-in, chromium]
    test_config:
      timeout_seconds: 30
      expected_tools: [navigate_page]
      sample_tools:
        - {name: new_page, args: {url: "http://shop.example/"}, expect: "example/#total-42"}

  - name: context7
    description: Looks up the documentation of libraries
    repository: https://github.com/upstash/context7
    maintainer: upstash
    package: "@upstash/context7-mcp"
    install: npx
    versions: [4.1.1, 3.2.5]
    tier: core
    category: documentation
    popularity: 1425541
    env_vars: [CONTEXT7_API_KEY]
    requires_service: stand-in
    transports: [stdio, http]
    serve:
      # 3.2.5 keeps its HTTP sessions in Upstash Redis.
      http: {args: [--transport, http, --port, "{port}"], headers: {Authorization: Bearer dummy-credential}, env_vars: {UPSTASH_REDIS_REST_URL: "https://redis.example", UPSTASH_REDIS_REST_TOKEN: dummy-credential}}
    test_config:
      expected_tools: [resolve-library-id]
      sample_tools:
        - {name: resolve-library-id, args: {libraryName: kettle, query: how to boil}, expect: "library ID: /example/kettle"}

  - name: notion
    description: Pages and databases in Notion
    repository: https://github.com/makenotion/notion-mcp-server
    maintainer: makenotion
    package: "@notionhq/notion-mcp-server"
    install: npx
    versions: [2.5.2, 1.9.1]
    tier: core
    category: productivity
    popularity: 239565
    env_vars: [NOTION_TOKEN]
    requires_service: stand-in
    transports: [stdio, http]
    serve:
      http: {args: [--transport, http, --port, "{port}", --auth-token, dummy-credential], headers: {Authorization: Bearer dummy-credential}}
    test_config:
      sample_tools:
        - {name: API-get-self, expect: Shop integration}

  - name: eslint
    description: Lints files with ESLint
    repository: https://github.com/eslint/rewrite
    maintainer: eslint
    package: "@eslint/mcp"
    install: npx
    versions: [0.3.13, 0.2.0]
    tier: core
    category: development
    popularity: 77255
    test_config:
      sample_tools:
        - name: lint-files
          args: {filePaths: [/home/sandbox/a.js]}
          setup: |
            echo 'export default [{rules: {"no-unused-vars": "error"}}]' > eslint.config.mjs
            echo 'const unused = 1' > a.js
          expect: no-unused-vars

  - name: next-devtools
    description: Helps with Next.js projects
    repository: https://github.com/vercel/next-devtools-mcp
    maintainer: vercel
    package: next-devtools-mcp
    install: npx
    versions: [0.4.0, 0.3.10]
    tier: core
    category: development
    popularity: 181159
    requires_service: stand-in
    test_config:
      sample_tools:
        - name: nextjs_docs
          # 0.4 reads the project, and 0.3 fetches the page.
          args: {project_path: /home/sandbox, path: /docs/app/guides/caching}
          setup: |
            mkdir -p node_modules/next && echo '{"version": "16.2.1"}' > node_modules/next/package.json
          expect: '"nextVersion":"16\.2\.1"|A cached page is rendered once'

  - name: google-maps
    description: Places and routes from Google Maps
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-google-maps"
    install: npx
    version: 0.6.2
    tier: core
    category: maps
    popularity: 207113
    env_vars: [GOOGLE_MAPS_API_KEY]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: maps_geocode, args: {address: Oslo}, expect: '"lat": 59\.91'}

  - name: tavily
    description: Web search by Tavily
    repository: https://github.com/tavily-ai/tavily-mcp
    maintainer: tavily-ai
    package: tavily-mcp
    install: npx
    versions: [0.2.22, 0.2.16]
    tier: core
    category: search
    popularity: 138725
    env_vars: [TAVILY_API_KEY]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: tavily_search, args: {query: kettle}, expect: "Content: Descale it monthly"}

  - name: slack
    description: Channels and messages in Slack
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-slack"
    install: npx
    versions: [2025.4.25, 2025.1.17]
    tier: core
    category: communication
    popularity: 136678
    env_vars: [SLACK_BOT_TOKEN, SLACK_TEAM_ID]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: slack_list_channels, expect: kettle-orders}

  - name: brave-search-reference
    description: The earlier server for Brave Search
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-brave-search"
    install: npx
    version: 0.6.2
    tier: core
    category: search
    popularity: 102411
    env_vars: [BRAVE_API_KEY]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: brave_web_search, args: {query: kettle}, expect: "Description: Descale it monthly"}

  - name: dbhub
    description: Queries several kinds of SQL database
    repository: https://github.com/bytebase/dbhub
    maintainer: bytebase
    package: "@bytebase/dbhub"
    install: npx
    version: 1.4.0
    tier: popular
    category: database
    popularity: 58849
    args: [--dsn, "postgres://postgres@127.0.0.1:5432/postgres?sslmode=disable"]
    requires_service: postgres
    transports: [stdio, http]
    serve:
      http: {args: [--transport, http, --port, "{port}"]}
    test_config:
      timeout_seconds: 60
      sample_tools:
        - {name: execute_sql, args: {sql: select 6 * 7 as answer}, expect: '\b42\b'}

  - name: pandacss
    description: Answers from a project's Panda CSS configuration
    repository: https://github.com/chakra-ui/panda
    maintainer: chakra-ui
    package: "@pandacss/mcp"
    install: npx
    version: 1.12.1
    tier: popular
    category: design
    popularity: 371341
    test_config:
      sample_tools:
        - name: get_tokens
          setup: |
            echo 'export default {presets: [], theme: {tokens: {colors: {brand: {value: "teal"}}}}}' > panda.config.mjs
          expect: brand

  - name: n8n
    description: Describes the nodes of n8n workflows
    repository: https://github.com/czlonkowski/n8n-mcp
    maintainer: czlonkowski
    package: n8n-mcp
    install: npx
    version: 2.87.0
    tier: popular
    category: automation
    popularity: 186136
    env_vars: {MCP_MODE: stdio, LOG_LEVEL: error, DISABLE_CONSOLE_OUTPUT: "true", N8N_MCP_TELEMETRY_DISABLED: "true"}
    command: [sh, -c, 'exec node "$(dirname "$(realpath "$(command -v n8n-mcp)")")/${1:-stdio-wrapper.js}"', sh]
    transports: [stdio, http, sse]
    serve:
      http: {args: [index.js], env_vars: {MCP_MODE: http, PORT: "{port}", AUTH_TOKEN: dummy-credential}, headers: {Authorization: Bearer dummy-credential}}
      sse: {args: [index.js], env_vars: {MCP_MODE: http, PORT: "{port}", AUTH_TOKEN: dummy-credential}, headers: {Authorization: Bearer dummy-credential}}
    test_config:
      sample_tools:
        - {name: get_node, args: {nodeType: nodes-base.webhook}, expect: '"displayName": "Webhook"'}

  - name: desktop-commander
    description: Edits files and runs commands
    repository: https://github.com/wonderwhy-er/DesktopCommanderMCP
    maintainer: wonderwhy-er
    package: "@wonderwhy-er/desktop-commander"
    install: npx
    version: 0.2.52
    tier: popular
    category: files
    popularity: 104957
    test_config:
      sample_tools:
        - {name: read_file, args: {path: /home/sandbox/seed.txt}, setup: echo seeded > seed.txt, expect: seeded}

  - name: mastra-docs
    description: The documentation of Mastra
    repository: https://github.com/mastra-ai/mastra
    maintainer: mastra-ai
    package: "@mastra/mcp-docs-server"
    install: npx
    version: 1.2.27
    tier: popular
    category: documentation
    popularity: 75559
    test_config:
      sample_tools:
        - {name: mastraDocs, args: {paths: [docs/agents/overview]}, expect: new Agent}

  - name: drawio
    description: Opens diagrams in draw.io
    repository: https://github.com/jgraph/drawio-mcp
    maintainer: jgraph
    package: "@drawio/mcp"
    install: npx
    version: 1.6.1
    tier: popular
    category: design
    popularity: 49752
    test_config:
      sample_tools:
        - name: list_pages
          args: {path: /home/sandbox/a.drawio}
          setup: echo '<mxfile><diagram id="1" name="Overview"><mxGraphModel/></diagram></mxfile>' > a.drawio
          expect: Overview

  - name: azure-devops
    description: Work items, repositories and builds in Azure DevOps
    repository: https://github.com/microsoft/azure-devops-mcp
    maintainer: microsoft
    package: "@azure-devops/mcp"
    install: npx
    version: 2.10.0
    tier: popular
    category: development
    popularity: 286048
    args: [example]

  - name: supabase
    description: Manages Supabase projects
    repository: https://github.com/supabase/mcp
    maintainer: supabase
    package: "@supabase/mcp-server-supabase"
    install: npx
    version: 0.13.0
    tier: popular
    category: database
    popularity: 283780
    args: ["--features=account,database,debugging,development,functions,branching"]
    env_vars: [SUPABASE_ACCESS_TOKEN]
    requires_service: stand-in
    transports: [stdio, http]
    serve:
      http: {args: [--http, --port, "{port}"], path: "/mcp?features=account,database,debugging,development,functions,branching", headers: {Authorization: Bearer dummy-credential}}
    test_config:
      sample_tools:
        - {name: list_organizations, expect: Kettle shop}

  - name: gmail
    description: Reads and sends mail in Gmail
    repository: https://github.com/gongrzhe/server-gmail-autoauth-mcp
    maintainer: gongrzhe
    package: "@gongrzhe/server-gmail-autoauth-mcp"
    install: npx
    version: 1.1.11
    tier: popular
    category: communication
    popularity: 199486
    command: [sh, -c, 'mkdir .gmail-mcp && echo "$KEYS" > .gmail-mcp/gcp-oauth.keys.json && exec gmail-mcp']
    env_vars:
      KEYS: &google_keys '{"installed": {"client_id": "dummy", "client_secret": "dummy", "redirect_uris": ["http://localhost"]}}'

  - name: nx
    description: Describes an Nx workspace
    repository: https://github.com/nrwl/nx-console
    maintainer: nrwl
    package: nx-mcp
    install: npx
    version: 0.25.0
    tier: popular
    category: development
    popularity: 198174
    transports: [stdio, http, sse]
    serve:
      http: {args: [--transport, http, --port, "{port}"]}
      sse: {args: [--transport, sse, --port, "{port}"]}

  - name: circleci
    description: Pipelines and build logs in CircleCI
    repository: https://github.com/CircleCI-Public/mcp-server-circleci
    maintainer: CircleCI-Public
    package: "@circleci/mcp-server-circleci"
    install: npx
    version: 0.20.0
    tier: popular
    category: development
    popularity: 195454
    env_vars: [CIRCLECI_TOKEN]
    requires_service: stand-in
    transports: [stdio, http, sse]
    serve:
      http: {env_vars: {start: remote, port: "{port}", MCP_BIND_HOST: 127.0.0.1}, headers: {Authorization: Bearer dummy-credential}}
      sse: {env_vars: {start: remote, port: "{port}", MCP_BIND_HOST: 127.0.0.1}, path: /mcp, headers: {Authorization: Bearer dummy-credential}}
    test_config:
      sample_tools:
        - {name: list_followed_projects, args: {params: {}}, expect: gh/example/kettle-shop}

  - name: cclsp
    description: Puts questions to language servers
    repository: https://github.com/ktnyt/cclsp
    maintainer: ktnyt
    package: cclsp
    install: npx
    version: 0.7.0
    tier: popular
    category: development
    popularity: 183220
    command: [sh, -c, 'echo ''{"servers": []}'' > cclsp.json && exec cclsp']
    env_vars: {CCLSP_CONFIG_PATH: cclsp.json}

  - name: gitlab-zereight
    description: Projects, merge requests and pipelines in GitLab
    repository: https://github.com/zereight/gitlab-mcp
    maintainer: zereight
    package: "@zereight/mcp-gitlab"
    install: npx
    version: 2.1.64
    tier: popular
    category: development
    popularity: 135248
    env_vars: [GITLAB_PERSONAL_ACCESS_TOKEN]
    requires_service: stand-in
    transports: [stdio, http, sse]
    serve:
      http: {env_vars: {STREAMABLE_HTTP: "true", PORT: "{port}", STREAMABLE_HTTP_AUTH_TOKEN: dummy-credential}, headers: {Authorization: Bearer dummy-credential}}
      sse: {env_vars: {SSE: "true", PORT: "{port}", SSE_AUTH_TOKEN: dummy-credential}, headers: {Authorization: Bearer dummy-credential}}
    test_config:
      sample_tools:
        - {name: list_labels, args: {project_id: "7"}, expect: leaking-lid}

  - name: firecrawl
    description: Scrapes sites through Firecrawl
    repository: https://github.com/firecrawl/firecrawl-mcp-server
    maintainer: firecrawl
    package: firecrawl-mcp
    install: npx
    version: 3.26.0
    tier: popular
    category: web
    popularity: 128690
    env_vars: [FIRECRAWL_API_KEY]
    requires_service: stand-in
    transports: [stdio, http, sse]
    serve:
      http: {env_vars: {HTTP_STREAMABLE_SERVER: "true", HOST: 127.0.0.1, PORT: "{port}"}}
      sse: {env_vars: {SSE_LOCAL: "true", HOST: 127.0.0.1, PORT: "{port}"}}
    test_config:
      sample_tools:
        - {name: firecrawl_scrape, args: {url: "https://shop.example/kettles"}, expect: Descale it monthly}

  - name: sentry
    description: Errors and traces in Sentry
    repository: https://github.com/getsentry/sentry-mcp
    maintainer: getsentry
    package: "@sentry/mcp-server"
    install: npx
    version: 0.39.0
    tier: popular
    category: monitoring
    popularity: 94958
    env_vars: [SENTRY_ACCESS_TOKEN]
    test_config:
      sample_tools:
        - {name: search_sentry_tools, args: {query: releases}, expect: find_releases}

  - name: puppeteer
    description: Drives a browser through Puppeteer
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-puppeteer"
    install: npx
    version: 2025.5.12
    tier: popular
    category: browser
    popularity: 94702
    env_vars: {PUPPETEER_EXECUTABLE_PATH: /tmp/chromium}
    memory_mb: 2048
    requires_service: [stand-in, chromium]
    test_config:
      timeout_seconds: 30
      sample_tools:
        - {name: puppeteer_navigate, args: {url: "http://shop.example/"}}
        - {name: puppeteer_evaluate, args: {script: document.title}, expect: total-42}

  - name: launchdarkly
    description: Feature flags in LaunchDarkly
    repository: https://github.com/launchdarkly/mcp-server
    maintainer: launchdarkly
    package: "@launchdarkly/mcp-server"
    install: npx
    version: 0.6.2
    tier: popular
    category: development
    popularity: 93663
    args: [start, --api-key, dummy-credential]
    requires_service: stand-in
    transports: [stdio, sse]
    serve:
      sse: {args: [--transport, sse, --port, "{port}"]}
    test_config:
      sample_tools:
        - {name: list-feature-flags, args: {request: {projectKey: shop}}, expect: '"totalCount":4217'}

  - name: figma
    description: Reads the layout of Figma files
    repository: https://github.com/GLips/Figma-Context-MCP
    maintainer: GLips
    package: figma-developer-mcp
    install: npx
    version: 0.13.2
    tier: popular
    category: design
    popularity: 83826
    env_vars: [FIGMA_API_KEY]
    requires_service: stand-in
    command: [sh, -c, 'exec figma-developer-mcp "${@:---stdio}"', sh]
    transports: [stdio, http]
    serve:
      http: {args: [--port, "{port}"]}
    test_config:
      sample_tools:
        - {name: get_figma_data, args: {fileKey: shop}, expect: Checkout page}

  - name: datadog
    description: Metrics, logs and incidents in Datadog
    repository: https://github.com/winor30/mcp-server-datadog
    maintainer: winor30
    package: "@winor30/mcp-server-datadog"
    install: npx
    version: 1.8.0
    tier: popular
    category: monitoring
    popularity: 68713
    env_vars: [DATADOG_API_KEY, DATADOG_APP_KEY]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: list_dashboards, expect: Kettle orders}

  - name: antv-chart
    description: Draws charts through AntV's service
    repository: https://github.com/antvis/mcp-server-chart
    maintainer: antvis
    package: "@antv/mcp-server-chart"
    install: npx
    version: 0.9.10
    tier: popular
    category: design
    popularity: 67547
    requires_service: stand-in
    transports: [stdio, http, sse]
    serve:
      http: {args: [--transport, streamable, --host, 127.0.0.1, --port, "{port}"]}
      sse: {args: [--transport, sse, --host, 127.0.0.1, --port, "{port}"]}
    test_config:
      sample_tools:
        - {name: generate_pie_chart, args: {data: [{category: kettles, value: 3}]}, expect: charts\.example/pie\.png}

  - name: google-calendar
    description: Events in Google Calendar
    repository: https://github.com/nspady/google-calendar-mcp
    maintainer: nspady
    package: "@cocal/google-calendar-mcp"
    install: npx
    version: 2.6.3
    tier: popular
    category: productivity
    popularity: 63237
    command: [sh, -c, 'echo "$KEYS" > keys.json && exec google-calendar-mcp']
    env_vars: {KEYS: *google_keys, GOOGLE_OAUTH_CREDENTIALS: /home/sandbox/keys.json}
    transports: [stdio, http]
    serve:
      http: {env_vars: {TRANSPORT: http, PORT: "{port}"}}

  - name: hubspot
    description: Contacts and deals in HubSpot
    package: "@hubspot/mcp-server"
    install: npx
    version: 0.4.0
    tier: popular
    category: business
    popularity: 54177
    env_vars: [PRIVATE_APP_ACCESS_TOKEN]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: hubspot-list-objects, args: {objectType: companies}, expect: Kettle shop}

  - name: perplexity
    description: Answers from Perplexity
    repository: https://github.com/perplexityai/modelcontextprotocol
    maintainer: perplexityai
    package: "@perplexity-ai/mcp-server"
    install: npx
    version: 1.2.1
    tier: popular
    category: search
    popularity: 53608
    env_vars: [PERPLEXITY_API_KEY]
    requires_service: stand-in
    command: [sh, -c, 'exec node "$(dirname "$(realpath "$(command -v perplexity-mcp)")")/${1:-index.js}"', sh]
    transports: [stdio, http]
    serve:
      http: {args: [http.js], env_vars: {PORT: "{port}"}}
    test_config:
      sample_tools:
        - {name: perplexity_search, args: {query: kettle}, expect: Descale it monthly}

  - name: shortcut
    description: Stories and epics in Shortcut
    repository: https://github.com/useshortcut/mcp-server-shortcut
    maintainer: useshortcut
    package: "@shortcut/mcp"
    install: npx
    version: 0.25.0
    tier: popular
    category: productivity
    popularity: 53359
    env_vars: [SHORTCUT_API_TOKEN]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: users-get-current, expect: shop-bot}

  - name: apify
    description: Runs Apify's scrapers
    repository: https://github.com/apify/apify-mcp-server
    maintainer: apify
    package: "@apify/actors-mcp-server"
    install: npx
    version: 0.16.0
    tier: popular
    category: web
    popularity: 53093
    env_vars: [APIFY_TOKEN]

  - name: mobile
    description: Drives iOS and Android devices
    repository: https://github.com/mobile-next/mobile-mcp
    maintainer: mobile-next
    package: "@mobilenext/mobile-mcp"
    install: npx
    version: 1.0.4
    tier: popular
    category: testing
    popularity: 49337
    transports: [stdio, http]
    serve:
      http: {args: [--listen, "127.0.0.1:{port}"]}

  - name: currents
    description: Test results in Currents
    package: "@currents/mcp"
    install: npx
    version: 2.1.1
    tier: popular
    category: testing
    popularity: 48115
    env_vars: [CURRENTS_API_KEY]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: currents-get-projects, expect: Kettle shop}

  - name: cloud-run
    description: Deploys to Google Cloud Run
    repository: https://github.com/GoogleCloudPlatform/cloud-run-mcp
    maintainer: GoogleCloudPlatform
    package: "@google-cloud/cloud-run-mcp"
    install: npx
    version: 1.10.0
    tier: popular
    category: cloud
    popularity: 45438
    transports: [stdio, http, sse]
    serve:
      http: {env_vars: {GCP_STDIO: "false", PORT: "{port}"}}
      sse: {env_vars: {GCP_STDIO: "false", PORT: "{port}"}}

  - name: brave-search
    description: Web search by Brave
    repository: https://github.com/brave/brave-search-mcp-server
    maintainer: brave
    package: "@brave/brave-search-mcp-server"
    install: npx
    version: 2.1.4
    tier: popular
    category: search
    popularity: 44711
    env_vars: [BRAVE_API_KEY]
    requires_service: stand-in
    transports: [stdio, http]
    serve:
      http: {args: [--transport, http, --port, "{port}"]}
    test_config:
      sample_tools:
        - {name: brave_web_search, args: {query: kettle}, expect: Descale it monthly}

  - name: lark
    description: Messages and documents in Lark
    package: "@larksuiteoapi/lark-mcp"
    install: npx
    version: 0.5.1
    tier: popular
    category: communication
    popularity: 41361
    args: [mcp, -a, dummy-application, -s, dummy-credential]
    requires_service: stand-in
    transports: [stdio, http, sse]
    serve:
      http: {args: [--mode, streamable, --host, 127.0.0.1, --port, "{port}"]}
      sse: {args: [--mode, sse, --host, 127.0.0.1, --port, "{port}"]}
    test_config:
      sample_tools:
        - {name: im_v1_chat_list, expect: Kettle orders}

  - name: aws-documentation
    description: Searches the documentation of AWS
    repository: https://github.com/awslabs/mcp
    maintainer: awslabs
    package: awslabs-aws-documentation-mcp-server
    install: pip
    version: 1.2.3
    tier: popular
    category: documentation
    popularity: rank 4204
    command: awslabs.aws-documentation-mcp-server
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: read_documentation, args: {url: "https://docs.aws.amazon.com/AmazonS3/latest/userguide/Welcome.html"}, expect: A bucket holds objects}

  - name: atlassian
    description: Jira and Confluence
    package: mcp-atlassian
    install: pip
    version: 0.23.1
    tier: popular
    category: productivity
    popularity: rank 4297
    env_vars: ["JIRA_URL=https://jira.example", JIRA_PERSONAL_TOKEN]
    transports: [stdio, http, sse]
    serve:
      http: {args: [--transport, streamable-http, --host, 127.0.0.1, --port, "{port}"], env_vars: {ALLOW_GLOBAL_CRED_FALLBACK: "true"}}
      sse: {args: [--transport, sse, --host, 127.0.0.1, --port, "{port}"], env_vars: {ALLOW_GLOBAL_CRED_FALLBACK: "true"}}

  - name: svelte
    description: Documentation and code checks for Svelte
    repository: https://github.com/sveltejs/ai-tools
    maintainer: sveltejs
    package: "@sveltejs/mcp"
    install: npx
    version: 0.1.26
    tier: community
    category: documentation
    popularity: 20481
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: list-sections, expect: What are runes}

  - name: git-cyanheads
    description: Git operations
    repository: https://github.com/cyanheads/git-mcp-server
    maintainer: cyanheads
    package: "@cyanheads/git-mcp-server"
    install: npx
    version: 2.15.3
    tier: community
    category: development
    popularity: 16867
    transports: [stdio, http]
    serve:
      http: {env_vars: {MCP_TRANSPORT_TYPE: http, MCP_HTTP_PORT: "{port}"}}
    test_config:
      sample_tools:
        - {name: git_status, args: {path: /tmp/repo}, setup: git init -q /tmp/repo && touch /tmp/repo/notes.txt, expect: notes\.txt}

  - name: excel-negokaz
    description: Reads and writes Excel workbooks
    package: "@negokaz/excel-mcp-server"
    install: npx
    version: 0.12.0
    tier: community
    category: documents
    popularity: 11326
    requires_service: workbook
    test_config:
      sample_tools:
        - {name: excel_read_sheet, args: {fileAbsolutePath: /tmp/prices.xlsx, sheetName: Prices}, expect: Blue kettle}

  - name: primeng
    description: The documentation of PrimeNG's components
    repository: https://github.com/primefaces/primeng-nextchapter
    maintainer: primefaces
    package: "@primeng/mcp"
    install: npx
    version: 22.1.1
    tier: community
    category: documentation
    popularity: 8982
    test_config:
      sample_tools:
        - {name: search, args: {query: date picker}, expect: '^[1-9]\d* results'}

  - name: knip
    description: Finds unused files and exports
    repository: https://github.com/webpro-nl/knip
    maintainer: webpro-nl
    package: "@knip/mcp"
    install: npx
    version: 0.0.36
    tier: community
    category: development
    popularity: 5894
    test_config:
      sample_tools:
        - {name: knip-docs, args: {topic: reference/cli}, expect: --production}

  - name: coinbase-design
    description: The documentation of Coinbase's design system
    repository: https://github.com/coinbase/cds
    maintainer: coinbase
    package: "@coinbase/cds-mcp-server"
    install: npx
    version: 9.28.0
    tier: community
    category: documentation
    popularity: 5683
    test_config:
      sample_tools:
        - {name: list-cds-routes, args: {platform: web}, expect: Button}

  - name: pdf
    description: Shows and reads PDF files
    repository: https://github.com/modelcontextprotocol/ext-apps
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-pdf"
    install: npx
    version: 2.0.4
    tier: community
    category: documents
    popularity: 2211
    command: [sh, -c, '[ -n "$PORT" ] || set -- --stdio; exec mcp-pdf-server "$@" /tmp/a.pdf', sh]
    transports: [stdio, http]
    serve:
      http: {env_vars: {PORT: "{port}"}}
    test_config:
      sample_tools:
        - {name: list_pdfs, setup: echo '%PDF-1.4' > /tmp/a.pdf, expect: a\.pdf}

  - name: word
    description: Writes Word documents
    repository: https://github.com/GongRzhe/Office-Word-MCP-Server
    maintainer: GongRzhe
    package: office-word-mcp-server
    install: pip
    version: 1.1.11
    tier: community
    category: documents
    popularity: rank 4359
    command: word_mcp_server
    transports: [stdio, http, sse]
    serve:
      http: {env_vars: {MCP_TRANSPORT: streamable-http, MCP_HOST: 127.0.0.1, MCP_PORT: "{port}"}}
      sse: {env_vars: {MCP_TRANSPORT: sse, MCP_HOST: 127.0.0.1, MCP_PORT: "{port}"}}
    test_config:
      sample_tools:
        - {name: create_document, args: {filename: /tmp/a.docx}}
        - {name: add_paragraph, args: {filename: /tmp/a.docx, text: Blue kettle}}
        - {name: get_document_text, args: {filename: /tmp/a.docx}, expect: Blue kettle}

  - name: excel
    description: Builds Excel workbooks
    repository: https://github.com/haris-musa/excel-mcp-server
    maintainer: haris-musa
    package: excel-mcp-server
    install: pip
    version: 2.2.2
    tier: community
    category: documents
    popularity: rank 4613
    command: [python, -c, 'import os, sys; os.execlp("excel-mcp-server", "server", *sys.argv[1:] or ["stdio"])']
    transports: [stdio, http]
    serve:
      http: {args: [streamable-http, --allow-dir, /tmp, --port, "{port}"]}
    test_config:
      sample_tools:
        - {name: create_workbook, args: {path: /tmp/a.xlsx}}
        - {name: create_sheet, args: {path: /tmp/a.xlsx, new_name: Prices}}
        - {name: write_range, args: {path: /tmp/a.xlsx, sheet: Prices, at: A1, rows: [[Blue kettle]]}}
        - {name: read_range, args: {path: /tmp/a.xlsx, sheet: Prices}, expect: Blue kettle}

  - name: duckdb
    description: Queries a DuckDB file
    repository: https://github.com/ktanaka101/mcp-server-duckdb
    maintainer: ktanaka101
    package: mcp-server-duckdb
    install: pip
    version: 1.1.0
    tier: community
    category: database
    popularity: rank 6490
    args: [--db-path, /tmp/data.duckdb]
    test_config:
      sample_tools:
        - {name: query, args: {query: select 6 * 7}, expect: '\b42\b'}

  - name: sqlite-reference
    description: The earlier server for SQLite
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: mcp-server-sqlite
    install: pip
    version: 2025.4.25
    tier: community
    category: database
    args: [--db-path, /tmp/shop.db]
    test_config:
      sample_tools:
        - {name: read_query, args: {query: select 6 * 7 as answer}, expect: "'answer': 42"}

  - name: memcached
    description: Keys and values in Memcached
    repository: https://github.com/awslabs/mcp
    maintainer: awslabs
    package: awslabs-memcached-mcp-server
    install: pip
    version: 1.1.1
    tier: community
    category: database
    popularity: rank 6792
    command: awslabs.memcached-mcp-server
    requires_service: memcached
    test_config:
      sample_tools:
        - {name: cache_set, args: {key: colour, value: blue, expire: 60}}
        - {name: cache_get, args: {key: colour}, expect: blue}

  - name: powerpoint
    description: Builds PowerPoint presentations
    repository: https://github.com/GongRzhe/Office-PowerPoint-MCP-Server
    maintainer: GongRzhe
    package: office-powerpoint-mcp-server
    install: pip
    version: 2.0.7
    tier: community
    category: documents
    popularity: rank 7411
    command: [python, -m, ppt_mcp_server]
    transports: [stdio, http]
    serve:
      http: {args: [--transport, http, --port, "{port}"]}

  - name: markitdown
    description: Converts documents to Markdown
    repository: https://github.com/microsoft/markitdown
    maintainer: microsoft
    package: markitdown-mcp
    install: pip
    version: 0.0.1a8
    tier: community
    category: documents
    popularity: rank 13079
    transports: [stdio, http, sse]
    serve:
      http: {args: [--http, --port, "{port}"], path: /mcp/}
      sse: {args: [--http, --port, "{port}"]}
    test_config:
      sample_tools:
        - {name: convert_to_markdown, args: {uri: "data:text/html,<h1>Hello</h1>"}, expect: "# Hello"}

  - name: motherduck
    description: Queries DuckDB and MotherDuck
    package: mcp-server-motherduck
    install: pip
    version: 1.1.0
    tier: community
    category: database
    popularity: rank 13669
    args: [--db-path, ":memory:", --read-write]
    transports: [stdio, http]
    serve:
      http: {args: [--transport, http, --port, "{port}"]}
    test_config:
      sample_tools:
        - {name: execute_query, args: {sql: select 6 * 7}, expect: '\b42\b'}

  - name: pymupdf4llm
    description: Converts PDF files to Markdown
    repository: https://github.com/pymupdf/pymupdf4llm-mcp
    maintainer: pymupdf
    package: pymupdf4llm-mcp
    install: pip
    version: 1.28.0
    tier: community
    category: documents
    popularity: rank 14237
    command: [python, -c, 'import os, sys; os.execlp("pymupdf4llm-mcp", "server", *sys.argv[1:] or ["stdio"])']
    transports: [stdio, sse]
    serve:
      sse: {args: [sse, --host, 127.0.0.1, --port, "{port}"]}

  - name: slack-korotovsky
    description: Slack workspaces, with a user's token
    repository: https://github.com/korotovsky/slack-mcp-server
    maintainer: korotovsky
    package: slack-mcp-server
    install: npx
    version: 1.3.0
    tier: community
    category: communication
    popularity: 37038
    env_vars: [SLACK_MCP_XOXP_TOKEN]
    transports: [stdio, http, sse]
    serve:
      http: {args: [--transport, http], env_vars: {SLACK_MCP_PORT: "{port}"}}
      sse: {args: [--transport, sse], env_vars: {SLACK_MCP_PORT: "{port}"}}

  - name: z-ai
    description: Describes images and video through Z.AI
    package: "@z_ai/mcp-server"
    install: npx
    version: 0.1.5
    tier: community
    category: media
    popularity: 36282
    env_vars: [Z_AI_API_KEY]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: analyze_image, args: {image_source: "https://shop.example/7.png", prompt: Describe it}, expect: A blue kettle}

  - name: jira
    description: Issues and projects in Jira
    repository: https://github.com/aashari/mcp-server-atlassian-jira
    maintainer: aashari
    package: "@aashari/mcp-server-atlassian-jira"
    install: npx
    version: 3.3.0
    tier: community
    category: productivity
    popularity: 34018
    env_vars: [ATLASSIAN_SITE_NAME=example, ATLASSIAN_USER_EMAIL=bot@shop.example, ATLASSIAN_API_TOKEN]
    requires_service: stand-in
    transports: [stdio, http]
    serve:
      http: {env_vars: {TRANSPORT_MODE: http, PORT: "{port}"}}
    test_config:
      sample_tools:
        - {name: jira_get, args: {path: /rest/api/3/issue/SHOP-7}, expect: The lid leaks}

  - name: browser-mcp
    description: Drives the user's browser through an extension
    repository: https://github.com/browsermcp/mcp
    maintainer: browsermcp
    package: "@browsermcp/mcp"
    install: npx
    version: 0.1.3
    tier: community
    category: browser
    popularity: 32296

  - name: exa
    description: Web search by Exa
    repository: https://github.com/exa-labs/exa-mcp-server
    maintainer: exa-labs
    package: exa-mcp-server
    install: npx
    version: 3.4.1
    tier: community
    category: search
    popularity: 32174
    env_vars: [EXA_API_KEY]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: web_search_exa, args: {query: kettle}, expect: Descale it monthly}

  - name: backlog
    description: Issues and wikis in Backlog
    repository: https://github.com/nulab/backlog-mcp-server
    maintainer: nulab
    package: backlog-mcp-server
    install: npx
    version: 0.20.4
    tier: community
    category: productivity
    popularity: 28668
    env_vars: [BACKLOG_DOMAIN=backlog.example, BACKLOG_API_KEY]
    requires_service: stand-in
    transports: [stdio, http]
    serve:
      http: {args: [--transport, http, --http-port, "{port}"]}
    test_config:
      sample_tools:
        - {name: get_space, expect: Kettle shop}

  - name: instantdb
    description: Manages InstantDB apps
    repository: https://github.com/instantdb/instant
    maintainer: instantdb
    package: "@instantdb/mcp"
    install: npx
    version: 1.0.67
    tier: community
    category: database
    popularity: 28212
    args: [--token, dummy-credential]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: query, args: {appId: 3f2b8c1e-5d4a-4b6c-8e7f-9a0b1c2d3e4f, query: {products: {}}}, expect: Blue kettle}

  - name: mysql-benborla
    description: Queries MySQL
    repository: https://github.com/benborla/mcp-server-mysql
    maintainer: benborla
    package: "@benborla29/mcp-server-mysql"
    install: npx
    version: 2.0.9
    tier: community
    category: database
    popularity: 26222
    env_vars: [MYSQL_USER=example, MYSQL_PASS, MYSQL_DB=example]
    requires_service: mariadb
    transports: [stdio, http]
    serve:
      http: {env_vars: {IS_REMOTE_MCP: "true", REMOTE_SECRET_KEY: dummy-credential, PORT: "{port}"}, headers: {Authorization: Bearer dummy-credential}}
    test_config:
      timeout_seconds: 60
      sample_tools:
        - {name: mysql_query, args: {sql: select 6 * 7 as answer}, expect: '"answer": 42'}

  - name: shopify-dev
    description: Documentation and schemas of Shopify's APIs
    package: "@shopify/dev-mcp"
    install: npx
    version: 1.16.0
    tier: community
    category: documentation
    popularity: 26057
    test_config:
      sample_tools:
        - name: validate
          args: {conversationId: dummy, api: admin, code: [{content: "{ shop { name } }"}]}
          expect: Successfully validated GraphQL

  - name: microsoft-365
    description: Mail, calendars and files in Microsoft 365
    repository: https://github.com/Softeria/ms-365-mcp-server
    maintainer: Softeria
    package: "@softeria/ms-365-mcp-server"
    install: npx
    version: 0.155.0
    tier: community
    category: productivity
    popularity: 25388
    env_vars: [MS365_MCP_OAUTH_TOKEN]
    requires_service: stand-in
    transports: [stdio, http]
    serve:
      http: {args: [--http, "127.0.0.1:{port}"], headers: {Authorization: Bearer dummy-credential}}
    test_config:
      sample_tools:
        - {name: get-current-user, expect: Shop mailbox}

  - name: remotion
    description: Searches the documentation of Remotion
    repository: https://github.com/remotion-dev/remotion
    maintainer: remotion-dev
    package: "@remotion/mcp"
    install: npx
    version: 4.0.527
    tier: community
    category: documentation
    popularity: 24239
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: remotion-documentation, args: {query: frame}, expect: useCurrentFrame returns}

  - name: monday
    description: Boards and items in monday.com
    repository: https://github.com/mondaycom/monday-ai
    maintainer: mondaycom
    package: "@mondaydotcomorg/monday-api-mcp"
    install: npx
    version: 3.3.0
    tier: community
    category: productivity
    popularity: 22439
    env_vars: [MONDAY_TOKEN]

  - name: mapbox
    description: Geocoding, routes and geometry from Mapbox
    repository: https://github.com/mapbox/mcp-server
    maintainer: mapbox
    package: "@mapbox/mcp-server"
    install: npx
    version: 0.14.0
    tier: community
    category: maps
    popularity: 20487
    env_vars: [MAPBOX_ACCESS_TOKEN=pk.dummy.credential]
    test_config:
      sample_tools:
        - {name: bearing_tool, args: {from: {longitude: 0, latitude: 0}, to: {longitude: 1, latitude: 0}}, expect: '\b90\b'}

  - name: gitlab
    description: The earlier server for GitLab
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-gitlab"
    install: npx
    version: 2025.4.25
    tier: community
    category: development
    popularity: 19986
    env_vars: [GITLAB_PERSONAL_ACCESS_TOKEN]

  - name: argocd
    description: Applications in Argo CD
    repository: https://github.com/argoproj-labs/mcp-for-argocd
    maintainer: argoproj-labs
    package: argocd-mcp
    install: npx
    version: 0.9.0
    tier: community
    category: cloud
    popularity: 19950
    env_vars: ["ARGOCD_BASE_URL=https://argocd.example", ARGOCD_API_TOKEN]
    requires_service: stand-in
    command: [sh, -c, 'exec argocd-mcp "${@:-stdio}"', sh]
    transports: [stdio, http, sse]
    serve:
      http: {args: [http, --port, "{port}"]}
      sse: {args: [sse, --port, "{port}"], headers: {x-argocd-api-token: dummy-credential}}
    test_config:
      sample_tools:
        - {name: list_applications, expect: kettle-shop}

  - name: amap
    description: Places and routes from Amap
    package: "@amap/amap-maps-mcp-server"
    install: npx
    version: 0.0.8
    tier: community
    category: maps
    popularity: 18855
    env_vars: [AMAP_MAPS_API_KEY]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: maps_geo, args: {address: Beijing}, expect: '116\.407,39\.904'}

  - name: gcloud
    description: Runs the gcloud command
    repository: https://github.com/googleapis/gcloud-mcp
    maintainer: googleapis
    package: "@google-cloud/gcloud-mcp"
    install: npx
    version: 0.5.3
    tier: community
    category: cloud
    popularity: 18233

  - name: kubernetes
    description: Manages a cluster through its API
    repository: https://github.com/containers/kubernetes-mcp-server
    maintainer: containers
    package: kubernetes-mcp-server
    install: npx
    version: 0.0.67
    tier: community
    category: cloud
    popularity: 17422
    transports: [stdio, http]
    serve:
      http: {args: [--port, "{port}"]}
    test_config:
      sample_tools:
        - name: configuration_view
          setup: |
            mkdir .kube && cat > .kube/config <<END
            current-context: dummy
            clusters: [{name: dummy, cluster: {server: "https://cluster.example"}}]
            contexts: [{name: dummy, context: {cluster: dummy}}]
            END
          expect: cluster\.example

  - name: pinecone
    description: Vector indexes in Pinecone
    repository: https://github.com/pinecone-io/pinecone-mcp
    maintainer: pinecone-io
    package: "@pinecone-database/mcp"
    install: npx
    version: 0.3.0
    tier: community
    category: database
    popularity: 15778
    env_vars: [PINECONE_API_KEY]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: list-indexes, expect: kettle-manuals}

  - name: airtable
    description: Bases and records in Airtable
    repository: https://github.com/domdomegg/airtable-mcp-server
    maintainer: domdomegg
    package: airtable-mcp-server
    install: npx
    version: 1.14.0
    tier: community
    category: database
    popularity: 14707
    env_vars: [AIRTABLE_API_KEY]
    requires_service: stand-in
    transports: [stdio, http]
    serve:
      http: {env_vars: {MCP_TRANSPORT: http, PORT: "{port}"}}
    test_config:
      sample_tools:
        - {name: list_bases, expect: Kettle shop}

  - name: mui
    description: The documentation of MUI
    repository: https://github.com/mui/mui-x
    maintainer: mui
    package: "@mui/mcp"
    install: npx
    version: 0.1.6
    tier: community
    category: documentation
    popularity: 13863
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: fetchDocs, args: {urls: ["https://llms.mui.com/material-ui/7.2.0/react-button.md"]}, expect: A button starts an action}

  - name: replicate
    description: Runs models on Replicate
    package: replicate-mcp
    install: npx
    version: 0.9.0
    tier: community
    category: media
    popularity: 13470
    env_vars: [REPLICATE_API_TOKEN]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: get_account, expect: kettle-shop}

  - name: line
    description: Sends messages through LINE
    repository: https://github.com/line/line-bot-mcp-server
    maintainer: line
    package: "@line/line-bot-mcp-server"
    install: npx
    version: 0.5.0
    tier: community
    category: communication
    popularity: 11167
    env_vars: [CHANNEL_ACCESS_TOKEN]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: get_profile, args: {userId: U7}, expect: Kettle shop}

  - name: codacy
    description: Code quality findings in Codacy
    package: "@codacy/codacy-mcp"
    install: npx
    version: 0.5.9
    tier: community
    category: development
    popularity: 10722
    env_vars: [CODACY_ACCOUNT_TOKEN]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: codacy_list_organizations, args: {provider: gh}, expect: kettle-shop}

  - name: hostinger
    description: Hosting and domains at Hostinger
    repository: https://github.com/hostinger/api-mcp-server
    maintainer: hostinger
    package: hostinger-api-mcp
    install: npx
    version: 1.63.2
    tier: community
    category: cloud
    popularity: 10700
    env_vars: [API_TOKEN]
    requires_service: stand-in
    transports: [stdio, http]
    serve:
      http: {args: [--http, --port, "{port}"], path: /}
    test_config:
      sample_tools:
        - {name: domains_getDomainListV1, expect: kettles\.example}

  - name: chakra-ui
    description: The documentation of Chakra UI
    repository: https://github.com/chakra-ui/chakra-ui
    maintainer: chakra-ui
    package: "@chakra-ui/react-mcp"
    install: npx
    version: 2.1.1
    tier: community
    category: documentation
    popularity: 9769
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: get_component_props, args: {component: button}, expect: loadingText}

  - name: google-maps-docs
    description: The documentation of the Google Maps Platform
    package: "@googlemaps/code-assist-mcp"
    install: npx
    version: 0.2.1
    tier: community
    category: documentation
    popularity: 8534
    requires_service: stand-in
    transports: [stdio, http]
    serve:
      http: {args: [--port, "{port}"]}
    test_config:
      sample_tools:
        - {name: retrieve-google-maps-platform-docs, args: {prompt: markers}, expect: A marker shows one place}

  - name: plane
    description: Projects and issues in Plane
    repository: https://github.com/makeplane/plane-mcp-server
    maintainer: makeplane
    package: "@makeplane/plane-mcp-server"
    install: npx
    version: 0.1.5
    tier: community
    category: productivity
    popularity: 4784
    env_vars: [PLANE_API_KEY, PLANE_WORKSPACE_SLUG=example]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: get_user, expect: shop-bot}

  - name: aws-knowledge-base
    description: Retrieves from Amazon Bedrock's knowledge bases
    repository: https://github.com/modelcontextprotocol/servers
    maintainer: modelcontextprotocol
    package: "@modelcontextprotocol/server-aws-kb-retrieval"
    install: npx
    version: 0.6.2
    tier: community
    category: search
    popularity: 1149
    env_vars: [AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION=us-east-1]
    requires_service: stand-in
    test_config:
      sample_tools:
        - {name: retrieve_from_aws_kb, args: {query: kettle, knowledgeBaseId: KB12345678}, expect: Descale it monthly}

  - name: grafana
    description: Dashboards and queries in Grafana
    repository: https://github.com/grafana/mcp-grafana
    maintainer: grafana
    package: mcp-grafana
    install: pip
    version: 2.1.1
    tier: community
    category: monitoring
    popularity: rank 9345
    env_vars: ["GRAFANA_URL=https://grafana.example", GRAFANA_SERVICE_ACCOUNT_TOKEN]
    requires_service: stand-in
    transports: [stdio, http, sse]
    serve:
      http: {args: [--transport, streamable-http, --address, "127.0.0.1:{port}"]}
      sse: {args: [--transport, sse, --address, "127.0.0.1:{port}"]}
    test_config:
      sample_tools:
        - {name: list_datasources, expect: Kettle metrics}

  - name: clickhouse
    description: Queries ClickHouse
    repository: https://github.com/ClickHouse/mcp-clickhouse
    maintainer: ClickHouse
    package: mcp-clickhouse
    install: pip
    version: 0.7.0
    tier: community
    category: database
    popularity: rank 9353
    env_vars: [CLICKHOUSE_HOST=127.0.0.1, CLICKHOUSE_USER=default, CLICKHOUSE_PASSWORD]
    transports: [stdio, http, sse]
    serve:
      http: {env_vars: {CLICKHOUSE_MCP_SERVER_TRANSPORT: http, CLICKHOUSE_MCP_BIND_PORT: "{port}", CLICKHOUSE_MCP_AUTH_TOKEN: dummy-credential}, headers: {Authorization: Bearer dummy-credential}}
      sse: {env_vars: {CLICKHOUSE_MCP_SERVER_TRANSPORT: sse, CLICKHOUSE_MCP_BIND_PORT: "{port}", CLICKHOUSE_MCP_AUTH_TOKEN: dummy-credential}, headers: {Authorization: Bearer dummy-credential}}

  - name: arxiv
    description: Searches and stores papers from arXiv
    repository: https://github.com/blazickjp/arxiv-mcp-server
    maintainer: blazickjp
    package: arxiv-mcp-server
    install: pip
    version: 0.8.2
    tier: community
    category: search
    popularity: rank 11091
    transports: [stdio, http]
    serve:
      http: {env_vars: {TRANSPORT: http, HOST: 127.0.0.1, PORT: "{port}"}}
    test_config:
      sample_tools:
        - name: list_papers
          setup: mkdir -p .arxiv-mcp-server/papers && echo '# Kettles' > .arxiv-mcp-server/papers/2601.00007.md
          expect: 2601\.00007

  - name: duckduckgo
    description: Web search by DuckDuckGo
    repository: https://github.com/nickclyde/duckduckgo-mcp-server
    maintainer: nickclyde
    package: duckduckgo-mcp-server
    install: pip
    version: 0.7.0
    tier: community
    category: search
    popularity: rank 12310
    requires_service: stand-in
    transports: [stdio, http, sse]
    serve:
      http: {args: [--transport, streamable-http, --port, "{port}"]}
      sse: {args: [--transport, sse, --port, "{port}"]}
    test_config:
      sample_tools:
        - {name: search, args: {query: kettle}, expect: Descale it monthly}

  - name: mysql
    description: Queries MySQL
    repository: https://github.com/designcomputer/mysql_mcp_server
    maintainer: designcomputer
    package: mysql-mcp-server
    install: pip
    version: 0.4.4
    tier: community
    category: database
    popularity: rank 14992
    command: mysql_mcp_server
    env_vars: [MYSQL_USER=example, MYSQL_PASSWORD, MYSQL_DATABASE=example]
    requires_service: mariadb
    transports: [stdio, sse]
    serve:
      sse: {env_vars: {MCP_TRANSPORT: sse, MCP_SSE_HOST: 127.0.0.1, MCP_SSE_PORT: "{port}"}}
    test_config:
      timeout_seconds: 60
      sample_tools:
        - {name: execute_sql, args: {query: select 6 * 7 as answer}, expect: '^answer\s42$'}

  - name: lean
    description: Goals and diagnostics of Lean projects
    repository: https://github.com/oOo0oOo/lean-lsp-mcp
    maintainer: oOo0oOo
    package: lean-lsp-mcp
    install: pip
    version: 0.32.0
    tier: community
    category: development
    popularity: rank 6174
    env_vars: {LEAN_PROJECT_PATH: /home/sandbox}
    requires_service: lean-project
    transports: [stdio, http, sse]
    serve:
      http: {args: [--transport, streamable-http, --port, "{port}"]}
      sse: {args: [--transport, sse, --port, "{port}"]}

  - name: aws-bedrock-retrieval
    description: Queries Amazon Bedrock's knowledge bases
    repository: https://github.com/awslabs/mcp
    maintainer: awslabs
    package: awslabs-bedrock-kb-retrieval-mcp-server
    install: pip
    version: 1.1.2
    tier: community
    category: search
    popularity: rank 6195
    command: awslabs.bedrock-kb-retrieval-mcp-server
    env_vars: &aws [AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION=us-east-1, AWS_EC2_METADATA_DISABLED=true]

  - name: aws-location
    description: Places and routes from Amazon Location
    repository: https://github.com/awslabs/mcp
    maintainer: awslabs
    package: awslabs-aws-location-mcp-server
    install: pip
    version: 2.1.1
    tier: community
    category: maps
    popularity: rank 6787
    command: awslabs.aws-location-mcp-server
    env_vars: *aws

  - name: aws-redshift
    description: Queries Amazon Redshift
    repository: https://github.com/awslabs/mcp
    maintainer: awslabs
    package: awslabs-redshift-mcp-server
    install: pip
    version: 0.1.2
    tier: community
    category: database
    popularity: rank 14865
    command: awslabs.redshift-mcp-server
    env_vars: *aws
