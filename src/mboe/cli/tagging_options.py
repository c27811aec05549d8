"""Options that the tagging commands share."""

from typing import Annotated

from typer import Option

LabelKey = Annotated[
    str | None,
    Option(
        "--label-key", metavar="KEY", help="In CoNLL-U, the MISC key of the label (default: CSID, else Lang)."
    ),
]
Tier = Annotated[
    list[str] | None,
    Option(
        "--tier",
        metavar="NAME",
        help="A transcript's tier to read; repeat it for more, or use * (default: those that hold speech).",
    ),
]
