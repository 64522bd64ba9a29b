"""Prints each measurement beside its peer's, with their ratio and its target."""

from collections.abc import Callable

Unit = Callable[[float], str]

missed: list[str] = []
met: list[str] = []


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.1f} ms" if seconds >= 0.01 else f"{seconds * 1e6:.0f} us"


def megabytes(size: float) -> str:
    return f"{size / 1e6:.1f} MB"


def print_row(*cells: str) -> None:
    work, ours, peer, ratio, target = (*cells, "", "", "", "")[:5]
    print(f"{work:<50}{ours:>10}  {peer:<32}{ratio:<16}{target}".rstrip(), flush=True)


def heading(name: str) -> None:
    print()
    print_row(f"== {name}", "ours", "peer", "ratio", "target")


def verdict(work: str, target: str, holds: bool) -> str:
    (met if holds else missed).append(work)
    return f"{target}: {'met' if holds else 'MISSED'}"


def speed(work: str, ours: float, peer: str, theirs: float | None, at_least: float = 0) -> None:
    """Two times, as how many times faster ours is. Theirs is None if the peer was not run."""
    if theirs is None:
        return print_row(work, duration(ours), f"({peer} was not run)")
    ratio = theirs / max(ours, 1e-9)
    target = verdict(work, f">= {at_least:g}x", ratio >= at_least) if at_least else ""
    print_row(work, duration(ours), f"{duration(theirs)} {peer}", f"{ratio:.2f}x speed", target)


def cost(
    work: str,
    ours: float,
    peer: str,
    theirs: float | None,
    at_most: float = 0,
    unit: Unit = duration,
) -> None:
    """Two times or sizes, as the multiple that ours is of theirs."""
    if theirs is None:
        return print_row(work, unit(ours), f"({peer} was not run)")
    ratio = ours / theirs
    target = verdict(work, f"<= {at_most:.3g}x", ratio <= at_most) if at_most else ""
    print_row(work, unit(ours), f"{unit(theirs)} {peer}", f"{ratio:.2f}x cost", target)


def fact(work: str, ours: str, target: str, holds: bool) -> None:
    print_row(work, ours, "", "", verdict(work, target, holds))


def summary() -> None:
    print(f"\n{len(met)} targets met, {len(missed)} missed")
    for work in missed:
        print(f"  {work}")
