"""Each voting learner's members, and the options of the four systems of Bui and von der Wense (2024)."""

MEMBERS = {
    "lstm": ("lstm",),
    "icl": ("icl",),
    "sicl": ("sicl",),
    "hosted": ("hosted",),
    "ensemble": (),
    "bui-1": ("lstm", "sicl", "hosted"),
    "bui-2": ("lstm", "sicl"),
    "bui-3": ("lstm",),
    "bui-4": ("sicl",),
}

PAPER_OPTIONS = {
    "lstm": {
        "attention": "additive",
        "space": "paper",
        "trials": "100",
        "networks": "10",
        "epochs": "100",
        "patience": "20",
        "tuning_epochs": "20",
        "tuning_trials": "3",
        "augment": "0",
        "masking": "0",
        "beam": "1",
    },
    "sicl": {
        "model": "mistralai/Mixtral-8x7B-Instruct-v0.1",
        "bits": "4",
        "k": "5,10,20",
        "epochs": "10,20",
        "batch_size": "16",  # the authors' batches of 4, with 4 accumulation steps
        "ranking": "shared-tags",
    },
    "hosted": {"model": "gpt-4-turbo-2024-04-09", "ranking": "shared-tags", "lookup": "false"},
}


def preset_options(learner: str, member: str) -> dict[str, str]:
    return PAPER_OPTIONS.get(member, {}) if learner.startswith("bui-") else {}
