version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nilerr, unconvert, wastedassign]
  settings:
    errcheck:
      # Writes to a buffer that keeps its first error, or messages to standard error.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
