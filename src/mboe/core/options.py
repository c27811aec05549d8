"""A learner's own options, as given with `--set NAME=VALUE`."""

from collections.abc import Mapping
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from mboe.core.errors import MboeError
from mboe.core.text import listed, shorten


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def read(cls, given: Mapping[str, object], learner: str) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            name = shorten(str(first["loc"][0]))
            if first["type"] == "missing":
                raise MboeError(f"{learner} needs the option {name}. Add --set {learner}.{name}=…") from error
            if first["type"] != "extra_forbidden":
                raise MboeError(f"The option {name} of {learner} is wrong. {first['msg']}.") from error
            known = f"Choose {listed(cls.model_fields, 'or')}." if cls.model_fields else "It takes none."
            raise MboeError(f"{learner} has no option “{name}”. {known}") from error
