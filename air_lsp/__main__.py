"""`python -m air_lsp` is `air`."""

from air_lsp.cli.main import main

main()
