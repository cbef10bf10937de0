"""The fixers, in the order in which they are asked."""

from collections.abc import Sequence

from air_cpp.fixers.suggestions import ClangdQuickFixes, CompilerFixIts
from air_cpp.shadow_clangd import ShadowClangd
from air_lsp.api import Fixer


def make_fixers(clangd: ShadowClangd) -> Sequence[Fixer]:
    return (CompilerFixIts(), ClangdQuickFixes(clangd))
