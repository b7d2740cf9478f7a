"""A private PostgreSQL server, on a socket in a temporary folder."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

# The administrator is trusted, since only we can reach the socket. Other roles need a password.
ACCESS = "local all admin trust\nlocal all all password\n"
SETTINGS = ("listen_addresses=", "fsync=off", "shared_buffers=32MB")


POOLER = """
[databases]
* = host={folder}
[pgbouncer]
unix_socket_dir = {folder}/{mode}
listen_port = 5432
auth_type = trust
auth_file = {folder}/users
pool_mode = {mode}
server_round_robin = 1
"""


def find_pooler():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def find_binaries():
    debian = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    initdb = shutil.which("initdb") or max(debian, default=None)
    return initdb and Path(initdb).resolve().parent


@contextmanager
def private_server(binaries, settings=SETTINGS):
    # Not under pytest's folder: a socket's path must be short, and open to the server's user.
    with tempfile.TemporaryDirectory(prefix="canonlog-") as folder:
        server = Server(binaries, Path(folder), settings)
        server.start()
        try:
            yield server
        finally:
            server.stop()


class Server:
    def __init__(self, binaries, folder, settings):
        self.folder, self._data = folder, folder / "data"
        self._as_owner = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self._as_owner["user"] = "nobody"
            shutil.chown(folder, "nobody")
        initdb = [binaries / "initdb", "-U", "admin", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([*initdb, self._data], check=True, capture_output=True, **self._as_owner)
        (self._data / "pg_hba.conf").write_text(ACCESS)
        self._command = [binaries / "postgres", "-D", self._data, "-k", folder, "-p", "5432"]
        self._command += [f"--{setting}" for setting in settings]

    def url(self, world=None, *, user="admin", database="postgres", folder=None):
        """With no `world`, one that no other test has."""
        host = quote(str(folder or self.folder), safe="")
        return f"postgresql://{user}@{host}:5432/{database}?world={world or secrets.token_hex(6)}"

    @contextmanager
    def pooled(self, pooler, mode):
        """Runs PgBouncer in front of the server, and gives the `folder` of its socket."""
        (folder := self.folder / mode).mkdir(exist_ok=True)
        folder.chmod(0o777)
        (self.folder / "users").write_text('"admin" ""')
        (settings := folder / "ini").write_text(POOLER.format(folder=self.folder, mode=mode))
        with subprocess.Popen([pooler, "--quiet", settings], **self._as_owner) as process:
            try:
                while not (socket := folder / ".s.PGSQL.5432").exists():
                    assert process.poll() is None, "PgBouncer did not start"
                    time.sleep(0.05)
                yield folder
            finally:
                process.kill()
        socket.unlink()

    def connect(self):
        import psycopg

        return psycopg.connect(self.url().partition("?")[0], autocommit=True)

    def sql(self, statement):
        with self.connect() as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def start(self):
        import psycopg

        log = self.folder / "log"
        with log.open("ab") as stream:
            self._process = subprocess.Popen(self._command, stderr=stream, **self._as_owner)
        while self._process.poll() is None:
            try:
                return self.connect().close()
            except psycopg.OperationalError:
                time.sleep(0.05)
        raise RuntimeError(log.read_text())

    def stop(self):
        """As in a crash: no transaction is waited for, and the next start has to recover."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()
