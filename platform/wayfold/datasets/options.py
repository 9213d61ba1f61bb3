"""What a user may say about a load. The command, the web form and the Python client share this model."""

import io
import re
import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from wayfold.errors import WayfoldError
from wayfold.units import Duration
from wayfold.zones import Zone

NAME_CHARACTERS = 100
NO_COLUMN = "none"


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build from a user's values, and word what is wrong for that user."""
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            cause = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                cause = f"there is no such option. The options are {', '.join(cls.model_fields)}"
            if problem["loc"]:
                cause = f"--{str(problem['loc'][0]).replace('_', '-')} {problem['input']!r}: {cause}"
            raise WayfoldError(f"{cause}.") from None


def comma_separated(value: object) -> object:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


Names = Annotated[list[str], Field(min_length=1), BeforeValidator(comma_separated)]


class IngestOptions(Options):
    id: Names | None = Field(
        None, description="The columns that tell trajectories apart; `file` is the file's name"
    )
    object: str | None = Field(None, description="The column that names the ship, animal or vehicle")
    time: Names | None = Field(None, description="The time's column, or a date's and a clock's; or `none`")
    x: str | None = Field(None, description="The column of longitudes, or of x")
    y: str | None = Field(None, description="The column of latitudes, or of y")
    geometry: str | None = Field(None, description="The column of WKT, WKB or JSON lists of coordinates")
    label: str | None = Field(None, description="The column of true classes, against which runs are scored")
    columns: Names | None = Field(None, description="Names for all the columns of a file with no header")
    crs: str | None = Field(None, description="The coordinate system: EPSG:n, or planar")
    timezone: Zone | None = Field(None, description="The zone of times that carry none, such as Europe/Oslo")
    time_format: str | None = Field(
        None,
        description="A format such as '%d/%m/%Y %H:%M', or what numbers count: s, ms, us, ns, spreadsheet",
    )
    interval: Duration | None = Field(
        None, description="The time between fixes that have no times, such as 15s"
    )
    decimal: Literal["point", "comma"] | None = Field(None, description="The decimal mark: point or comma")
    encoding: str | None = Field(None, description="The encoding of text that is not UTF-8, such as cp1252")
    layer: str | None = Field(None, description="The sheet, layer or database table to read")
    query: str | None = Field(None, description="The SELECT to read from a postgresql:// address")
    append: bool = Field(False, description="Add to the dataset, as its next version")

    @field_validator("crs")
    @classmethod
    def _known_crs(cls, crs: str | None) -> str | None:
        if crs is None or crs.strip().lower() == "planar":
            return crs and "planar"
        if match := re.fullmatch(r"(?:(EPSG|ESRI):)?(\d{4,6})", crs.strip().upper()):
            return f"{match[1] or 'EPSG'}:{match[2]}"
        raise ValueError("give an EPSG code, such as EPSG:4326 or EPSG:32633, or planar")

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
        except LookupError:
            raise ValueError("give an encoding's name, such as cp1252, latin-1 or utf-16") from None
        return encoding

    @field_validator("time_format")
    @classmethod
    def _known_spelling(cls, spelling: str | None) -> str | None:
        if spelling and "%" not in spelling and spelling not in ("s", "ms", "us", "ns", "spreadsheet"):
            raise ValueError(
                "give a format such as '%d/%m/%Y %H:%M', or one of s, ms, us, ns and spreadsheet"
            )
        return spelling and spelling.replace(".%f", "%.f")  # Python's way to write a fraction, in Polars's.


def require_valid_name(name: str) -> None:
    if re.fullmatch(r"[A-Z]+-\d+", name):
        raise WayfoldError(
            f"{name} looks like the name of a run. Choose another, such as {name.replace('-', '_')}."
        )
    controls = any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in name)
    if (
        controls
        or not name.strip(". ")
        or name != name.strip()
        or re.search(r"[/\\]", name)
        or len(name) > NAME_CHARACTERS
    ):
        raise WayfoldError(
            f"{name[:200]!r} cannot name a dataset. Give up to {NAME_CHARACTERS} characters, with no slash, no "
            "control character and no space at either end."
        )
