"""The options that `mboe train transform` and `mboe cross-validate` share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

from mboe.cli.options import GrammarFile, Letters, Lexicons, Seed, Sheet, TrainingLanguage
from mboe.cli.voting_options import Also, Endpoint, Members, Settings, languages_of, options_of

_LearnerName = Annotated[
    str | None,
    Option(
        "--learner",
        metavar="NAME",
        help="combined (the default), edits (no grammar), grammar (the grammar alone) or edit-tree (the "
        "baseline). With the extras: lstm, icl, sicl, hosted, ensemble, or bui-1 to bui-4.",
    ),
]


def _api_arguments(
    *,
    lang: TrainingLanguage = None,
    learner: _LearnerName = None,
    grammar: GrammarFile = None,
    lexicon: Lexicons = None,
    settings: Settings = None,
    member: Members = None,
    also: Also = None,
    endpoint: Endpoint = None,
    letters: Letters = None,
    seed: Seed = 0,
    sheet: Sheet = None,
) -> dict[str, Any]:
    return {
        "lang": lang,
        "learner": learner,
        "grammar": grammar,
        "lexicon": lexicon,
        "options": options_of(settings),
        "members": member or (),
        "also": languages_of(also),
        "endpoint": endpoint,
        "letters": letters,
        "seed": seed,
        "sheet": sheet,
    }


def with_training_options(command: Callable[..., None]) -> Callable[..., None]:
    """Put the shared options in place of the keyword `training`, which gets them as the API's arguments."""
    shared, own = inspect.signature(_api_arguments).parameters, inspect.signature(command).parameters

    @wraps(command)
    def run(**given: Any) -> None:  # noqa: ANN401
        training = _api_arguments(**{name: given.pop(name) for name in shared})
        command(**given, training=training)

    parameters = [p for name in own for p in (shared.values() if name == "training" else [own[name]])]
    run.__dict__["__signature__"] = inspect.Signature(parameters)  # which typer reads
    return run
