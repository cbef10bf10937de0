"""Air repairs a broken build and proves the repair. Everything but `air_lsp.api` is private."""
