"""The Markdown tables. A cell with two figures has the usual size, then ten times that."""

from collections.abc import Iterable, Sequence

from timing.measuring import Cost

COSTS = ("Size", "Command, s", "API, s", "Growth", "Peak MB")
RATES = ("System", "Size", "A second", "mboe's lead", "Peak MB")


def line(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells: str) -> None:
    print()
    line(*cells)
    print(f"|---|{'--:|' * (len(cells) - 1)}")


def figures(values: Iterable[float | None], decimals: int = 0) -> str:
    return " / ".join(f"{value:,.{decimals}f}" for value in values if value is not None)


def growth(costs: Sequence[Cost]) -> str:
    return f"{costs[1].seconds / costs[0].seconds:.1f}×" if len(costs) == 2 and costs[0].seconds else ""


def cost_row(name: str, sizes: Iterable[int], costs: Sequence[Cost]) -> None:
    seconds, megabytes, whole = zip(*costs, strict=True)
    line(name, figures(sizes), figures(whole, 2), figures(seconds, 2), growth(costs), figures(megabytes))


def rate_rows(name: str, sizes: Sequence[int], systems: dict[str, list[Cost]]) -> None:
    """The first system is mboe's default. A slow one may have been timed at the usual size alone."""
    ours = next(iter(systems.values()))
    for system, costs in systems.items():
        rates = (size / cost.seconds for size, cost in zip(sizes, costs, strict=False))
        leads = (cost.seconds / own.seconds for cost, own in zip(costs, ours, strict=False))
        lead, peaks = "" if costs is ours else figures(leads, 2), figures(cost.megabytes for cost in costs)
        line(name, system, figures(sizes[: len(costs)]), figures(rates), lead, peaks)
