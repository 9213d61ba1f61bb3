"""The base of the frozen records that callers get instead of database rows."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """The same record is a command's `--json`, an HTTP answer and a value in the Python client."""

    model_config = ConfigDict(
        defer_build=True,  # A command uses few of them.
        frozen=True,
        from_attributes=True,
        json_schema_serialization_defaults_required=True,
    )
