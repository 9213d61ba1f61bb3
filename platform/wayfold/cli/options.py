"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer

from wayfold.errors import WayfoldError

Text = str | None


def option(metavar: str, purpose: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=purpose)


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="A name such as IB-3.")]
Settings = Annotated[
    list[str] | None, option("NAME=VALUE", "A parameter; repeat it for more.", "-p", "--parameter")
]
Wait = Annotated[
    bool, typer.Option("--wait/--no-wait", help="Wait for the result, or return once it is queued.")
]

Target = Annotated[
    Path | None,
    typer.Argument(metavar="PATH", help="Its suffix gives the format. Without it, standard output."),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", "--force", help="Replace a file that exists.")]

# How fixes are read, by `ingest` and by a monitor.
X = Annotated[Text, option("COLUMN", "The longitude, or x.")]
Y = Annotated[Text, option("COLUMN", "The latitude, or y.")]
Geometry = Annotated[Text, option("COLUMN", "WKT, WKB or JSON lists of coordinates.")]
Columns = Annotated[Text, option("A,B,C", "Names for all the columns of input with no header.")]
Crs = Annotated[Text, option("EPSG:n|planar", "The coordinate system.")]
Timezone = Annotated[Text, option("ZONE", "The zone of times that carry none, such as Europe/Oslo.")]
TimeFormat = Annotated[
    Text, option("FORMAT", "Such as '%d/%m/%Y %H:%M', or what numbers count: s, ms, us, ns, spreadsheet.")
]
Decimal = Annotated[Text, option("point|comma", "The decimal mark, where 1,234 leaves it open.")]
Encoding = Annotated[Text, option("NAME", "For text that is not UTF-8, such as cp1252.")]


def target_of(path: Path | None, as_json: bool) -> Path | None:
    """The file to write, or None for standard output."""
    target = None if str(path) == "-" else path
    if as_json and not target:
        raise WayfoldError("--json and the data cannot both go to standard output. Give a path.")
    return target


def name_after(path: str) -> str:
    """The name that a dataset takes from its file or folder."""
    if "://" in path:
        raise WayfoldError("A database's address gives the dataset no name. Give --name.")
    return Path(path).absolute().name.split(".")[0]


def single_values(options: list[str] | None) -> dict[str, str]:
    if several := next((one for one in options or () if "," in one), None):
        raise WayfoldError(f"-p {several} lists several values. `wayfold sweep` runs a trial for each.")
    return named_values(options)


def named_values(options: list[str] | None) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for option in options or ():
        name, equals, value = (part.strip() for part in option.partition("="))
        if not equals:
            raise WayfoldError(f"-p {option} has no value. Write it as -p NAME=VALUE, such as -p bins=32.")
        if name in pairs:
            raise WayfoldError(
                f"-p {name} is given twice. To try several values, use `wayfold sweep` with {name}=A,B."
            )
        pairs[name] = value
    return pairs


def one_trial(options: list[str] | None) -> dict[str, list[str]]:
    return {name: [value] for name, value in single_values(options).items()}
