"""Learners that are imported on demand, because their libraries are slow to load or optional."""

import pkgutil
from typing import Any

from mboe.core.errors import MboeError


def import_learner(name: str, place: str, extra: str | None) -> Any:  # noqa: ANN401
    """`place` is `module:Class`."""
    try:
        return pkgutil.resolve_name(place)
    except ModuleNotFoundError as error:
        if extra is None:
            raise
        raise MboeError(
            f"The {name} learner needs {error.name}, which is not installed. It comes with mboe[{extra}]. "
            f"In mboe's source folder, run: pip install '.[{extra}]'"
        ) from error
