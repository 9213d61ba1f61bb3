"""PostgreSQL: the tables, bulk COPY and every query."""
