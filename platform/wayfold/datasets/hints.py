"""What a load suggests doing next."""

import shlex

import numpy as np

from wayfold.tracks import Tracks, thresholds

SAMPLE_FIXES = 200_000
MANY_TRIPS = 2.5


def hints(name: str, tracks: Tracks, labelled: bool) -> list[str]:
    """They are judged from the first fixes alone, so that they cost a large load nothing.

    Trajectories with labels are what the user wants to tell apart, so splitting them is not suggested.
    """
    if tracks.t is None:
        return []
    sample = tracks.at(slice(SAMPLE_FIXES), np.unique(np.minimum(tracks.offsets, SAMPLE_FIXES)))
    usual, found = thresholds.choose(sample), []

    def command(suffix: str, option: str) -> str:
        return f"`wayfold prepare {shlex.quote(name)} --name {shlex.quote(f'{name}-{suffix}')} {option}`"

    if speed := thresholds.wildest_speed(sample, usual):
        unit = "m/s" if sample.geographic else "a second"
        limit = thresholds.round_number(10 * usual.cruise or thresholds.FASTER_THAN_AIRLINERS)
        found.append(
            f"Some fixes look like spikes: they imply a speed of {speed:,.0f} {unit}. "
            f"They were kept. To drop them: {command('clean', f'--max-speed {limit:g}')}"
        )
    if not labelled and (trips := thresholds.trips_each(sample, usual)) >= MANY_TRIPS:
        found.append(
            f"A trajectory here holds about {trips:.0f} trips, and trips cluster better. "
            f"To split at gaps and stops: {command('trips', '--trips')}"
        )
    return found
