from pathlib import Path
from typing import Annotated, Any

from typer import Option

import mboe
from mboe.cli.console import progress_bar, say
from mboe.cli.options import ExampleTable
from mboe.cli.training_options import with_training_options
from mboe.cli.voting_options import Dev, Work

_FEW_EXAMPLES = 300


@with_training_options
def train_transform(
    examples: ExampleTable,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    *,
    training: dict[str, Any],
    dev: Dev = None,
    work: Work = None,
) -> None:
    """Learn grammatical changes from a table of examples."""
    from mboe.core.spelling import signs_note
    from mboe.transformation.model_card import describe_accuracy

    with progress_bar() as progress:
        model = mboe.train_transform(examples, output, dev=dev, work=work, progress=progress, **training)
    say(f"Learned {len(model.tags):,} tags from {model.example_count:,} answered rows, and saved {output}.")
    say(describe_accuracy(model.learner.held_out_accuracy))
    if training["letters"] is None and (signs := model.sources.spelling.alphabet.signs):
        say(signs_note(signs))
    if isinstance(voters := model.manifest.settings.get("voters"), list):
        say(f"These vote, best first: {', '.join(map(str, voters))}.")
    if model.learner.resources.grammar_file and model.learner.held_out_accuracy is not None:
        say("That figure is too high if the grammar was written from these same examples.")
    if model.example_count < _FEW_EXAMPLES and model.learner.quick_to_train:
        questions = mboe.next_questions(examples, model=model, sheet=training["sheet"])
        if questions:
            say("Answer these next, and train again. They will teach the model most:")
        for question in questions:
            say(f"  {question.source}  ({question.change})")
