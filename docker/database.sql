-- Gives the replicas an ordinary role that owns their database. The superuser runs this at each
-- start of the stack, so every step may be repeated.
\set ON_ERROR_STOP on
\getenv password DATABASE_PASSWORD

-- The role may create functions here, and the superuser must never call one.
SET search_path = pg_catalog;

SELECT 'CREATE ROLE tensord_server LOGIN' WHERE to_regrole('tensord_server') IS NULL \gexec
ALTER ROLE tensord_server PASSWORD :'password';
ALTER DATABASE tensord OWNER TO tensord_server;

-- Tables that the superuser made, as a restore does.
SELECT format('ALTER TABLE public.%I OWNER TO tensord_server', tablename) FROM pg_tables
WHERE schemaname = 'public' AND starts_with(tablename, 'tensord_') AND tableowner = current_user
\gexec
