"""What the web app may ask a worker to do with data."""

from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from wayfold.datasets.options import IngestOptions, Options
from wayfold.datasets.recipe import Recipe


class PreviewUpload(Options):
    kind: Literal["preview_upload"]
    upload: int
    options: IngestOptions = IngestOptions.checked()


class LoadUpload(Options):
    kind: Literal["load_upload"]
    upload: int
    name: str
    options: IngestOptions = IngestOptions.checked()


class PreviewRecipe(Options):
    kind: Literal["preview_recipe"]
    dataset: str
    recipe: Recipe


class ApplyRecipe(Options):
    kind: Literal["apply_recipe"]
    dataset: str
    name: str
    recipe: Recipe


Request = Annotated[PreviewUpload | LoadUpload | PreviewRecipe | ApplyRecipe, Field(discriminator="kind")]
REQUESTS: TypeAdapter[Request] = TypeAdapter(Request)
