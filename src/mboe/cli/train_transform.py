from pathlib import Path
from typing import Annotated

from typer import Option

import mboe
from mboe.cli.console import progress_bar, say
from mboe.cli.options import ExampleTable, GrammarFile, LearnerName, Lexicons, Seed, Sheet, TrainingLanguage
from mboe.cli.voting_options import Also, Dev, Endpoint, Members, Settings, Work, languages_of, options_of


def train_transform(
    examples: ExampleTable,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    lang: TrainingLanguage = None,
    learner: LearnerName = None,
    grammar: GrammarFile = None,
    lexicon: Lexicons = None,
    settings: Settings = None,
    member: Members = None,
    dev: Dev = None,
    also: Also = None,
    endpoint: Endpoint = None,
    work: Work = None,
    seed: Seed = 0,
    sheet: Sheet = None,
) -> None:
    """Learn grammatical changes from a table of examples."""
    from mboe.transformation.model_card import describe_accuracy

    with progress_bar() as progress:
        model = mboe.train_transform(
            examples,
            output,
            lang=lang,
            learner=learner,
            grammar=grammar,
            lexicon=lexicon,
            options=options_of(settings),
            members=member or (),
            dev=dev,
            also=languages_of(also),
            endpoint=endpoint,
            work=work,
            seed=seed,
            sheet=sheet,
            progress=progress,
        )
    say(f"Learned {len(model.tags):,} tags from {model.example_count:,} answered rows, and saved {output}.")
    say(describe_accuracy(model.learner.held_out_accuracy))
    if isinstance(voters := model.manifest.settings.get("voters"), list):
        say(f"These vote, best first: {', '.join(map(str, voters))}.")
    if model.learner.resources.grammar_file:
        say("That figure is too high if the grammar was written from these same examples.")
