"""Offline tools for teaching and studying Indigenous languages of the Americas."""

import ast
import importlib
from pathlib import Path

# The public names are those that __init__.pyi imports. Each is loaded when it is first used, so that a
# command loads only what it runs.
_MODULES = {
    alias.name: statement.module
    for statement in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'mboe' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
