"""What a monitor answers to a batch."""

from pydantic import Field

from wayfold.records import Record
from wayfold.store.monitors import MonitorRecord


class Receipt(Record):
    fixes: int = Field(description="In the batch")
    repeated: bool = Field(
        False, description="Whether the monitor had this batch already, so that nothing changed"
    )
    late: int = Field(0, description="The batch's fixes that came too late, and were dropped")
    ended: int = Field(0, description="The groups whose end the batch showed")
    notes: list[str] = Field([], description="How the monitor's first batch was read, and what may be amiss")
    monitor: MonitorRecord = Field(description="As it is after the batch")
