"""The private PostgreSQL, Valkey, worker and web processes of one home."""
