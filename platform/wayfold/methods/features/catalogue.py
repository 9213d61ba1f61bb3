"""The features that there are. This module is light enough for a command's help to import."""

from typing import NamedTuple


class Feature(NamedTuple):
    meaning: str
    unit: str = ""  # {length} stands for the metre, or for a planar dataset's own unit.
    timed: bool = False  # Whether it needs times.


FEATURES = {
    "points": Feature("The number of fixes"),
    "duration": Feature("From the first fix to the last", "s", timed=True),
    "length": Feature("The distance travelled", "{length}"),
    "displacement": Feature("The distance from the first fix to the last", "{length}"),
    "direction": Feature("The bearing from the first fix to the last, clockwise from north", "°"),
    "straightness": Feature("Displacement over length: 1 for a straight line, 0 for a round trip"),
    "sinuosity": Feature("Length over displacement"),
    "tortuosity": Feature("All turning, to either side, over length", "rad/{length}"),
    "benhamou": Feature("Benhamou's sinuosity index, from step lengths and turns", "1/√{length}"),
    "mean_speed": Feature("Length over duration", "{length}/s", timed=True),
    "median_speed": Feature("The median speed of a step", "{length}/s", timed=True),
    "max_speed": Feature("The speed of the fastest step", "{length}/s", timed=True),
    "stops": Feature("The number of stops on the way", timed=True),
    "stop_duration": Feature("The time spent in those stops", "s", timed=True),
    "longest_stop": Feature("The duration of the longest of them", "s", timed=True),
}
