"""Creating the database and its roles on a private server, where the owner is the superuser."""

import psycopg
from psycopg import sql

DATABASE = "wayfold"
OWNER, APPLICATION, READER = "wayfold_owner", "wayfold_app", "wayfold_reader"

# By default any role may block workers with advisory locks, and fill the disk with temporary tables,
# large objects or log messages. One may also stop the queries of everyone who shares it.
RESTRICTIONS = rf"""
    REVOKE ALL ON DATABASE postgres, template1, {DATABASE} FROM PUBLIC;
    GRANT CONNECT ON DATABASE {DATABASE} TO {APPLICATION}, {READER};
    GRANT TEMPORARY ON DATABASE {DATABASE} TO {APPLICATION};
    ALTER ROLE {READER} CONNECTION LIMIT 40;
    ALTER ROLE {READER} RESET ALL;
    ALTER ROLE {READER} IN DATABASE {DATABASE} RESET ALL;
    ALTER ROLE {READER} SET search_path = analytics, public;
    ALTER ROLE {READER} SET default_transaction_read_only = on;
    ALTER ROLE {READER} SET temp_file_limit = '8GB';
    DO $$
    DECLARE routine regprocedure;
    BEGIN
        FOR routine IN
            SELECT oid FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace
            AND proname ~ '^(pg_(try_)?advisory_|lo_|lowrite$|pg_(logical_emit_message|(cancel|terminate)_backend)$)'
        LOOP
            EXECUTE format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', routine);
            IF routine::text ~ 'advisory|backend' THEN
                EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO {APPLICATION}', routine);
            END IF;
        END LOOP;
    END $$;
"""


def provision(owner_url: str, passwords: dict[str, str]) -> None:
    """Create whatever is missing of the database and of the roles that `passwords` names.

    PostgreSQL lets any role change its own password and settings, so those are put back too.
    """
    with psycopg.connect(owner_url, dbname="postgres", autocommit=True) as server:
        for role, password in passwords.items():
            known = server.execute("SELECT FROM pg_roles WHERE rolname = %s", [role]).rowcount
            statement = sql.SQL("ALTER" if known else "CREATE") + sql.SQL(
                " ROLE {} LOGIN PASSWORD {}"
            ).format(sql.Identifier(role), password)
            server.execute(statement)
        if not server.execute("SELECT FROM pg_database WHERE datname = %s", [DATABASE]).rowcount:
            server.execute(f"CREATE DATABASE {DATABASE}")
    with psycopg.connect(owner_url) as database:
        database.execute(RESTRICTIONS)
