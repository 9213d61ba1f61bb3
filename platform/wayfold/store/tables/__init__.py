"""The tables as SQLAlchemy sees them. A test holds them equal to what the migrations build."""

from typing import Any

from sqlalchemy import Column, DateTime, ForeignKey, Integer, MetaData, func
from sqlalchemy.types import TypeEngine

metadata = MetaData()


def required(name: str, kind: TypeEngine[Any] | type[TypeEngine[Any]], **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def reference(name: str, target: str, **options: Any) -> Column[int]:
    return Column(name, Integer, ForeignKey(target), **options)


def now(name: str) -> Column[Any]:
    return required(name, DateTime(timezone=True), server_default=func.now())
