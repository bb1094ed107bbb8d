#!/usr/bin/env python3
"""Holds Loadlens against the real loading of popular packages, healthy and with a seeded fault.

The packages' code is run, once: the results are cached. Prints Markdown. Exits with 1 on an error in a working program
or package, when more than 1 verdict in 20 is unknown, or when less than 98% of the faults are found.
"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import aars
import npm
from outcomes import is_recorded
from packages import Package, read_rounds
from prepare import prepare
from score import HEADINGS, Score, errors_in_programs, score_package

PROGRAMS = Path("/usr/bin")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("loadlens")
    parser.add_argument("--round", type=int, action="append", choices=read_rounds(), help="only this round; may repeat")
    parser.add_argument("--registry", choices=("npm", "aars"), help="only these, and no round")
    parser.add_argument("--only", action="append", metavar="NAME", help="only this package; may repeat")
    parser.add_argument("--prepare", action="store_true", help="first fetch and really load what is not cached")
    parser.add_argument("--try", action="store_true", dest="also_try", help="also score `loadlens try`, on Linux")
    parser.add_argument("--commands", action="store_true", help="judge each Maven package by its whole java command")
    parser.add_argument("--set-apart", action="store_true", help="also list the loads that are not scored")
    return parser.parse_args()


def select(numbers: list[int] | None, names: list[str] | None) -> dict[int, list[Package]]:
    return {
        number: chosen
        for number, packages in read_rounds().items()
        if (not numbers or number in numbers) and (chosen := [p for p in packages if not names or p.name in names])
    }


def score_other_registries(arguments: argparse.Namespace) -> dict[str, Score]:
    """The npm packages and the aars are in no round."""

    def is_chosen(registry: str, name: str) -> bool:
        is_asked = arguments.registry in (None, registry) and not arguments.round and not arguments.commands
        return is_asked and (not arguments.only or name in arguments.only)

    packages = {pinned: use for pinned, use in npm.read_list().items() if is_chosen("npm", npm.name_of(pinned))}
    archives = [coordinates for coordinates in aars.read_list() if is_chosen("aars", coordinates.split(":")[1])]
    if arguments.prepare:
        npm.prepare(packages)
        aars.prepare(archives)
    scores = {
        "npm": [npm.score_package(arguments.loadlens, pinned, arguments.also_try) for pinned in packages],
        "aars": [aars.score_package(arguments.loadlens, coordinates) for coordinates in archives],
    }
    return {registry: sum(each, Score()) for registry, each in scores.items() if each}


def main() -> int:
    arguments = parse_arguments()
    rounds = {} if arguments.registry else select(arguments.round, arguments.only)
    if arguments.commands:
        rounds = {number: [p for p in packages if p.registry == "maven"] for number, packages in rounds.items()}
    if arguments.prepare and rounds:
        prepare(list(rounds.values()))
    listed = [package for packages in rounds.values() for package in packages]
    others = score_other_registries(arguments)
    if not any(map(is_recorded, listed)) and not others:
        sys.exit("No real load is cached for that choice; --prepare makes them." if listed else "No such package.")

    print(f"| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|")
    total = Score()
    with ThreadPoolExecutor(2) as pool:
        for number, packages in rounds.items():
            recorded = filter(is_recorded, packages)
            judge = partial(score_package, arguments.loadlens, also_try=arguments.also_try, as_command=arguments.commands)
            score = sum(pool.map(judge, recorded), Score())
            print(score.row(str(number)), flush=True)
            total += score
    unprepared = len(listed) - total.counts["packages"]
    for registry, score in others.items():
        print(score.row(registry))
        total += score
    print(total.row("all"), end="\n\n")

    if unprepared:
        print(f"{unprepared} packages have no cached real load.\n")
    if arguments.also_try:
        print(f"`try` is wrong in {total.counts['wrong try']} of {total.counts['tries']} loads.\n")
    is_narrow = arguments.only or arguments.registry
    errors = [] if is_narrow else errors_in_programs(arguments.loadlens, PROGRAMS)
    if not is_narrow:
        print(f"Errors in {PROGRAMS}: {errors or 'none'}\n")
    for line in sorted(total.disagreements) + sorted(total.set_apart if arguments.set_apart else []):
        print(line)
    return 0 if total.passes and not errors and not unprepared else 1


if __name__ == "__main__":
    sys.exit(main())
