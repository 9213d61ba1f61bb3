"""The audit log. An entry is written in the transaction of the change that it records."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection

from wayfold.records import Record
from wayfold.store.tables.audit import audit_log


class Action(StrEnum):
    INGEST = "ingest"
    APPEND = "append"
    PREPARE = "prepare"
    QUEUE = "queue"
    REQUEUE = "requeue"
    FINISH = "finish"
    FAIL = "fail"
    CANCEL = "cancel"
    KEEP = "keep"
    DELETE = "delete"
    RESTORE = "restore"
    PURGE = "purge"
    NAME = "name"
    START = "start"
    STOP = "stop"
    UPLOAD = "upload"
    DISCARD = "discard"
    GRANT = "grant"
    REVOKE = "revoke"
    VERIFY = "verify"
    BACKUP = "backup"
    RECOVER = "recover"
    UPGRADE = "upgrade"


class AuditEntry(Record):
    id: int
    time: datetime
    actor: str
    action: str
    subject: str
    details: dict[str, Any]


def record(connection: Connection, actor: str, action: Action, subject: str, /, **details: Any) -> None:
    connection.execute(
        audit_log.insert().values(actor=actor, action=action, subject=subject, details=details)
    )


def entries(connection: Connection, subject: str | None, before: int | None, limit: int) -> list[AuditEntry]:
    """The newest entries first; `before` is the id at which the previous page ended."""
    query = audit_log.select().order_by(audit_log.c.id.desc()).limit(limit)
    if subject:
        query = query.where(audit_log.c.subject.in_([subject, subject.upper()]))
    if before:
        query = query.where(audit_log.c.id < before)
    return [AuditEntry.model_validate(row) for row in connection.execute(query)]


def latest(connection: Connection, subject: str, action: Action) -> AuditEntry | None:
    query = audit_log.select().where(audit_log.c.subject == subject, audit_log.c.action == action)
    row = connection.execute(query.order_by(audit_log.c.id.desc()).limit(1)).first()
    return AuditEntry.model_validate(row) if row else None
