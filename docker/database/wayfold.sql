-- Creates Wayfold's roles and database. Run it once with psql 15 or newer, as a superuser,
-- with OWNER_PASSWORD, APP_PASSWORD and READER_PASSWORD in the environment.
\set ON_ERROR_STOP on
\getenv owner OWNER_PASSWORD
\getenv app APP_PASSWORD
\getenv reader READER_PASSWORD

BEGIN;
CREATE ROLE wayfold_owner LOGIN PASSWORD :'owner';
CREATE ROLE wayfold_app LOGIN PASSWORD :'app';
CREATE ROLE wayfold_reader LOGIN PASSWORD :'reader' CONNECTION LIMIT 40;
ALTER ROLE wayfold_reader SET search_path = analytics, public;
ALTER ROLE wayfold_reader SET default_transaction_read_only = on;
ALTER ROLE wayfold_reader SET temp_file_limit = '8GB';
COMMIT;

CREATE DATABASE wayfold OWNER wayfold_owner ENCODING 'UTF8' TEMPLATE template0;
REVOKE ALL ON DATABASE wayfold FROM PUBLIC;
GRANT CONNECT ON DATABASE wayfold TO wayfold_app, wayfold_reader;
GRANT TEMPORARY ON DATABASE wayfold TO wayfold_app;

\connect wayfold
CREATE EXTENSION postgis;

-- By default any role may block the workers with advisory locks, fill the disk, and stop the queries of its own role.
SELECT format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', oid::regprocedure),
    CASE WHEN proname ~ 'advisory|backend'
        THEN format('GRANT EXECUTE ON FUNCTION %s TO wayfold_owner, wayfold_app', oid::regprocedure) END
FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace
AND proname ~ '^(pg_(try_)?advisory_|lo_|lowrite$|pg_(logical_emit_message|(cancel|terminate)_backend)$)' \gexec
