version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    # The layers of internal/ are, from the top: mcp, cli, remote, engine, read, store, code, logs, query, content, files, base.
    # Imports point down. Each rule keeps one layer from those below it. Tests may import anything.
    depguard:
      rules:
        public:
          files: ["${config-path}/internal/**", "!$test", "!**/testutil/**"]
          deny:
            - {pkg: github.com/rapidread/rapidread/search, desc: the public packages are above internal/}
            - {pkg: github.com/rapidread/rapidread/pager, desc: the public packages are above internal/}
            - {pkg: github.com/rapidread/rapidread/index, desc: the public packages are above internal/}
        mcp:
          files: ["${config-path}/internal/{cli,remote,engine,read,store,code,logs,query,content,files,base}/**", "!$test"]
          deny: [{pkg: github.com/rapidread/rapidread/internal/mcp, desc: it is a higher layer}]
        cli:
          files: ["${config-path}/internal/{remote,engine,read,store,code,logs,query,content,files,base}/**", "!$test"]
          deny: [{pkg: github.com/rapidread/rapidread/internal/cli, desc: it is a higher layer}]
        remote:
          files: ["${config-path}/internal/{engine,read,store,code,logs,query,content,files,base}/**", "!$test"]
          deny: [{pkg: github.com/rapidread/rapidread/internal/remote, desc: it is a higher layer}]
        engine:
          files: ["${config-path}/internal/{read,store,code,logs,query,content,files,base}/**", "!$test"]
          deny: [{pkg: github.com/rapidread/rapidread/internal/engine, desc: it is a higher layer}]
        read:
          files: ["${config-path}/internal/{store,code,logs,query,content,files,base}/**", "!$test"]
          deny: [{pkg: github.com/rapidread/rapidread/internal/read, desc: it is a higher layer}]
        store:
          files: ["${config-path}/internal/{code,logs,query,content,files,base}/**", "!$test"]
          deny: [{pkg: github.com/rapidread/rapidread/internal/store, desc: it is a higher layer}]
        code:
          files: ["${config-path}/internal/{logs,query,content,files,base}/**", "!$test"]
          deny: [{pkg: github.com/rapidread/rapidread/internal/code, desc: it is a higher layer}]
        logs:
          files: ["${config-path}/internal/{query,content,files,base}/**", "!$test"]
          deny: [{pkg: github.com/rapidread/rapidread/internal/logs, desc: it is a higher layer}]
        query:
          files: ["${config-path}/internal/{content,files,base}/**", "!$test"]
          deny: [{pkg: github.com/rapidread/rapidread/internal/query, desc: it is a higher layer}]
        content:
          files: ["${config-path}/internal/{files,base}/**", "!$test"]
          deny: [{pkg: github.com/rapidread/rapidread/internal/content, desc: it is a higher layer}]
        files:
          files: ["${config-path}/internal/base/**", "!$test"]
          deny: [{pkg: github.com/rapidread/rapidread/internal/files, desc: it is a higher layer}]
        testutil:
          files: ["!$test", "!**/testutil/**", "!${config-path}/bench/**"]
          deny: [{pkg: github.com/rapidread/rapidread/internal/testutil, desc: it is for tests}]
        mcp-go:
          files: ["!$test", "!${config-path}/internal/mcp/transport/**"]
          deny: [{pkg: github.com/mark3labs/mcp-go, desc: only internal/mcp/transport knows the protocol}]
    nolintlint:
      require-explanation: true
      require-specific: true
      allow-unused: true # some apply on other systems only
  exclusions:
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
