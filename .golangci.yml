version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nilerr, unconvert, wastedassign]
  settings:
    # Who may import whom, as docs/architecture.md explains it. Commands may use the parts of the engine
    # that need no store: a stream's settings, an upload's options and the backup's file format.
    depguard:
      rules:
        api:
          list-mode: lax
          files: ["**/api/*.go", "**/hll/*.go", "!$test"]
          deny:
            - {pkg: github.com/uniques-dev/uniques/internal, desc: "the public types rest on nothing"}
            - {pkg: github.com/uniques-dev/uniques/client, desc: "the client imports api"}
        client:
          list-mode: lax
          files: ["**/client/*.go", "!$test"]
          allow:
            - github.com/uniques-dev/uniques/internal/connect/retry
            - github.com/uniques-dev/uniques/internal/input/jsontext
            - github.com/uniques-dev/uniques/internal/serve/urlquery
          deny:
            - {pkg: github.com/uniques-dev/uniques/internal, desc: "a user's program must not link the engine"}
        commands-and-connectors:
          list-mode: lax
          files: ["**/internal/cli/**", "**/internal/connect/**", "!**/internal/cli/backend/**", "!**/internal/cli/servecmd/**", "!$test"]
          allow:
            - github.com/uniques-dev/uniques/internal/engine/ops
            - github.com/uniques-dev/uniques/internal/engine/stream
            - github.com/uniques-dev/uniques/internal/engine/upload
            - github.com/uniques-dev/uniques/internal/engine/backup
            - github.com/uniques-dev/uniques/internal/store/redisurl
          deny:
            - {pkg: github.com/uniques-dev/uniques/internal/engine, desc: "ask through ops.Operations"}
            - {pkg: github.com/uniques-dev/uniques/internal/store, desc: "only cli/backend opens a store"}
            - {pkg: github.com/uniques-dev/uniques/internal/serve/httpapi, desc: "no HTTP handler in its own process"}
            - {pkg: github.com/uniques-dev/uniques/client, desc: "ask through ops.Operations"}
        servers:
          list-mode: lax
          files: ["**/internal/serve/**", "!$test"]
          deny:
            - {pkg: github.com/uniques-dev/uniques/internal/store, desc: "ask the engine"}
            - {pkg: github.com/uniques-dev/uniques/client, desc: "ask the engine"}
            - {pkg: github.com/uniques-dev/uniques/internal/cli, desc: "the command line starts the servers"}
        engine:
          list-mode: lax
          files: ["**/internal/engine/**", "!**/internal/engine/enginetest/**", "!$test"]
          deny:
            - {pkg: github.com/uniques-dev/uniques/client, desc: "use api"}
            - {pkg: net/http, desc: "the engine knows no protocol"}
            - {pkg: github.com/spf13, desc: "the engine knows no flags"}
            - {pkg: github.com/uniques-dev/uniques/internal/cli, desc: "the engine knows no commands"}
            - {pkg: github.com/uniques-dev/uniques/internal/serve, desc: "the engine knows no protocol"}
            - {pkg: github.com/uniques-dev/uniques/internal/connect, desc: "connectors call the engine"}
            - {pkg: github.com/uniques-dev/uniques/internal/store/pebblestore, desc: "the engine works on any store"}
            - {pkg: github.com/uniques-dev/uniques/internal/store/redisstore, desc: "the engine works on any store"}
        files:
          list-mode: lax
          files: ["**/internal/files/**", "**/internal/input/**", "!$test"]
          deny:
            - {pkg: github.com/uniques-dev/uniques/internal/engine, desc: "files need no store"}
            - {pkg: github.com/uniques-dev/uniques/internal/store, desc: "files need no store"}
            - {pkg: github.com/uniques-dev/uniques/internal/cli, desc: "commands call these"}
            - {pkg: github.com/uniques-dev/uniques/client, desc: "use api"}
        store:
          list-mode: lax
          files: ["**/internal/store/**", "!$test"]
          deny:
            - {pkg: github.com/uniques-dev/uniques/internal/engine, desc: "a store does not know what a value means"}
            - {pkg: github.com/uniques-dev/uniques/internal/input, desc: "a store does not know what a value means"}
            - {pkg: github.com/uniques-dev/uniques/internal/files, desc: "a store does not know what a value means"}
            - {pkg: github.com/uniques-dev/uniques/hll, desc: "a store does not know what a value means"}
            - {pkg: github.com/uniques-dev/uniques/client, desc: "use api"}
        leaves:
          list-mode: lax
          files: ["**/internal/period/**", "**/internal/memory/**", "!$test"]
          allow:
            - github.com/uniques-dev/uniques/internal/period
            - github.com/uniques-dev/uniques/internal/memory
          deny:
            - {pkg: github.com/uniques-dev/uniques/internal, desc: "anyone may use a leaf, so it uses nobody"}
    errcheck:
      # Writes to a buffer that keeps its first error, or messages to standard error.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
