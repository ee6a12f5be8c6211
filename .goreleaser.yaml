# packaging/release.mjs runs this as a snapshot, which publishes nothing. See docs/releasing.md.
version: 2
project_name: rapidread

snapshot:
  version_template: "{{ .Env.RELEASE_VERSION }}"

builds:
  # These settings keep the programs from depending on who built them, where, or when.
  - &command
    id: rr-mcp
    binary: rr-mcp
    main: ./cmd/rr-mcp
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X github.com/rapidread/rapidread/internal/base/version.Version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *command
    id: rr-index
    binary: rr-index
    main: ./cmd/rr-index
  - <<: *command
    id: rr-grep
    binary: rr-grep
    main: ./cmd/rr-grep

# A Claude Desktop bundle can choose a program by system, but not by processor.
universal_binaries:
  - id: universal
    ids: [rr-mcp]
    name_template: rr-mcp

archives:
  - ids: [rr-mcp, rr-index, rr-grep]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    format_overrides:
      - goos: windows
        formats: [zip]
    builds_info: &stamp
      owner: root
      group: root
      mtime: "{{ .CommitDate }}"
    files:
      - {src: LICENSE, info: *stamp}
      - {src: README.md, info: *stamp}
      - {src: docs/*.*, info: *stamp}

# release.mjs writes the checksums, once it has added the other packages.
checksum:
  disable: true
changelog:
  disable: true
