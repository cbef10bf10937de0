"""The `air-lsp` program."""
