"""A scratch PostgreSQL cluster, and the tests' stores in it."""

import atexit
import contextlib
import functools
import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from tests.support.harness import exit_status, free_port
from tests.support.probes import wait_until
from tests.support.stateful import FROZEN, StoreTest

PASSWORD = "s3cr3t-w0rd"
AWAIT_LOCK = "PERFORM pg_advisory_xact_lock_shared(7)"
LISTENER = "application_name = 'tensord listener'"
SETTINGS = """
listen_addresses = '127.0.0.1'
fsync = off  # the machine stays up, so this loses nothing
shared_buffers = 32MB
min_wal_size = 2MB
max_wal_size = 64MB
log_line_prefix = '%a|'
lc_messages = 'C'
"""


@functools.cache
def binaries():
    """The folder that $POSTGRES_BIN names, or else the PATH's, or else Debian's newest."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ.get("POSTGRES_BIN", ""), *os.get_exec_path(), *debian]
    found = shutil.which("initdb", path=os.pathsep.join(map(str, filter(None, folders))))
    assert found, "PostgreSQL's initdb is missing: install postgresql, or set POSTGRES_BIN"
    return Path(found).resolve().parent


class Cluster:
    """The role `app` owns the database `app`, and has no other privilege."""

    def __init__(self, standby_of=None, superuser="admin", prefix=(), settings=""):
        self.superuser, self.prefix = superuser, prefix
        self.folder = Path(tempfile.mkdtemp())
        self.data, self.log = self.folder / "data", self.folder / "log"
        self.port, self.process = free_port(), None
        self.owner = {"cwd": self.folder}
        if os.geteuid() == 0:  # which PostgreSQL refuses to be
            nobody = pwd.getpwnam("nobody")
            self.owner |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        atexit.register(self.remove)
        if standby_of:
            make = standby_of.command("pg_basebackup", "--no-sync", "-Rcfast", "-D", self.data)
        else:
            make = [binaries() / "initdb", "--no-sync", "--wal-segsize=1", "--locale=C", "-EUTF8"]
            make += [f"-U{superuser}", "--auth-local=trust", "--auth-host=md5", self.data]
        subprocess.run(make, check=True, stdout=subprocess.DEVNULL, **self.owner)
        with (self.data / "postgresql.conf").open("a") as file:
            file.write(f"{SETTINGS}port = {self.port}\n")
            file.write(f"unix_socket_directories = '{self.folder}'\n{settings}\n")
        self.start()
        if standby_of:
            return
        # Its collation does not order names as their bytes do.
        self.sql(
            f"CREATE ROLE app LOGIN PASSWORD '{PASSWORD}'; CREATE DATABASE app OWNER app"
            " TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'",
            database="postgres",
        )

    def url(self, options="", login=f"app:{PASSWORD}", database="app", ports=()):
        options = options.replace(" ", "%20").replace("=", "%3D")
        hosts = ",".join(f"127.0.0.1:{port}" for port in ports or [self.port])
        return f"postgresql://{login}@{hosts}/{database}?options={options}"

    def command(self, program, *arguments, user=None):
        user = user or self.superuser
        return [binaries() / program, f"-h{self.folder}", f"-p{self.port}", f"-U{user}", *arguments]

    def sql(self, script, database="app"):
        """The rows that it gives, with whole numbers as numbers."""
        psql = self.command("psql", "-XqAt", "-vON_ERROR_STOP=1", database)
        done = subprocess.run(psql, input=script, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        rows = (line.split("|") for line in done.stdout.splitlines())
        return [tuple(int(cell) if cell.isdigit() else cell for cell in row) for row in rows]

    def start(self):
        if self.process:
            return
        with self.log.open("a") as log:
            postgres = [*self.prefix, binaries() / "postgres", "-D", self.data]
            self.process = subprocess.Popen(postgres, stdout=log, stderr=log, **self.owner)

        def is_ready():
            assert self.process.poll() is None, self.log.read_text()[-2000:]
            return subprocess.run(self.command("pg_isready", "-qdpostgres")).returncode == 0

        wait_until(is_ready)

    def stop(self, how=signal.SIGINT):
        """SIGQUIT is a crash."""
        if self.process:
            self.process.send_signal(how)
            exit_status(self.process)
            self.process = None

    @contextlib.contextmanager
    def frozen(self):
        pid = self.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children")
        with frozen(pid), frozen(*map(int, children.read_text().split())):
            yield

    def remove(self):
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder)


def is_stopped(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] in "TZ"
    return True


@contextlib.contextmanager
def frozen(*pids):
    def send(number):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    send(signal.SIGSTOP)
    try:
        wait_until(lambda: all(map(is_stopped, pids)))
        yield
    finally:
        send(signal.SIGCONT)


shared_cluster = functools.cache(Cluster)
schema_numbers = itertools.count()


def new_schema():
    name = f"store{next(schema_numbers)}"
    shared_cluster().sql(f"CREATE SCHEMA {name} AUTHORIZATION app")
    return name


def schema_url(schema, options=""):
    return shared_cluster().url(f"-csearch_path={schema} {options}".strip())


class PostgresTest(StoreTest):
    """The store is a schema of its own. Put this first among a test's bases."""

    def make_store(self):
        self.cluster = shared_cluster()
        self.addCleanup(self.cluster.start)
        self.schema = new_schema()
        return schema_url(self.schema)

    def sql(self, statement):
        """`records` and `chunks` stand for the tables, as in SQLite."""
        for table in ["records", "chunks"]:
            statement = statement.replace(f" {table}", f" tensord_{table}")
        return self.cluster.sql(f"SET search_path = {self.schema}; {statement}")

    def restore_frozen_store(self, number):
        dump = (FROZEN / f"format-{number}.sql").read_text("utf-8")
        self.cluster.sql("DROP SCHEMA IF EXISTS frozen CASCADE; SET ROLE app;" + dump)
        self.schema = "frozen"
        self.store = schema_url(self.schema)

    def stored_format(self):
        [(number,)] = self.sql("SELECT format FROM tensord_totals")
        return number

    def socket_url(self, role):
        place = f"host={self.cluster.folder}&port={self.cluster.port}"
        return f"postgresql://{role}@/app?{place}&options=-csearch_path%3D{self.schema}"

    def assert_sound(self):
        sizes = "SELECT size FROM records UNION ALL SELECT length(bytes) FROM chunks"
        self.assertEqual(
            self.sql("SELECT bytes FROM tensord_totals"),
            self.sql(f"SELECT coalesce(sum(size), 0) FROM ({sizes}) AS sizes"),
        )

    def backends(self, condition="true"):
        rows = self.sql(f"SELECT pid FROM pg_stat_activity WHERE usename = 'app' AND {condition}")
        return [pid for (pid,) in rows]

    def disconnect(self, condition="true"):
        for pid in self.backends(condition):
            self.sql(f"SELECT pg_terminate_backend({pid}, 60000)")

    def trigger(self, table, action, at_commit=False, event="INSERT"):
        """Runs PL/pgSQL on each row, until DROP FUNCTION hook CASCADE."""
        self.sql(
            "CREATE FUNCTION hook() RETURNS trigger LANGUAGE plpgsql"
            f" AS $$ BEGIN {action}; RETURN NULL; END $$;"
            f"CREATE CONSTRAINT TRIGGER hook AFTER {event} ON {table}"
            f" {'INITIALLY DEFERRED' if at_commit else ''} FOR EACH ROW EXECUTE FUNCTION hook()"
        )

    @contextlib.contextmanager
    def holding_lock(self, key):
        psql = self.cluster.command("psql", "-XqAt", "app")
        with subprocess.Popen(psql, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
            holder.stdin.write(f"SELECT pg_advisory_lock({key});\n".encode())
            holder.stdin.flush()
            holder.stdout.readline()
            try:
                yield
            finally:
                holder.communicate()

    def stalled_writes(self, at_commit=False, name="stalled"):
        """A context in which a write of that name waits, with all its locks."""
        self.trigger("records", f"IF new.name = '{name}' THEN {AWAIT_LOCK}; END IF", at_commit)
        return self.holding_lock(7)

    def stalled_reads(self):
        """A context in which a read of elements waits. None can be written afterwards."""
        self.sql(
            "CREATE FUNCTION late(bytes bytea) RETURNS bytea STABLE LANGUAGE plpgsql"
            f" AS $$ BEGIN {AWAIT_LOCK}; RETURN bytes; END $$;"
            "ALTER TABLE chunks RENAME TO hidden;"
            "CREATE VIEW chunks AS"
            " SELECT id, variable, part, start, stop, size, late(bytes) AS bytes FROM hidden;"
            "GRANT ALL ON chunks TO app"
        )
        return self.holding_lock(7)

    def await_waiters(self, count, lock="advisory"):
        wait_until(lambda: len(self.backends(f"wait_event = '{lock}'")) == count)
