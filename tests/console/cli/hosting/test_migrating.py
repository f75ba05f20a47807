import pytest
from django.core.management import call_command
from django.db import ConnectionHandler, connection

from tests.support.server import sayso


@pytest.fixture
def new_database(tmp_path):
    assert sayso("admin", "token", "admin", env={"SAYSO_DATA_DIR": str(tmp_path)}).returncode == 0
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": tmp_path / "sayso.sqlite3"}
    opened = ConnectionHandler({"default": database})["default"]
    yield opened
    opened.close()


def schema_of(database):
    """Without the order of columns, which depends on when each was added."""
    with database.cursor() as cursor:
        look, tables = database.introspection, {}
        for table in look.table_names(cursor):
            constraints = look.get_constraints(cursor, table).items()
            tables[table] = (
                sorted(look.get_table_description(cursor, table)),
                sorted(str(terms if name.startswith(("fk_", "__")) else (name, terms)) for name, terms in constraints),
            )
        cursor.execute("SELECT sql FROM sqlite_master WHERE type != 'table' AND sql IS NOT NULL")
        others = sorted(cursor.fetchall())
        cursor.execute("SELECT app, name FROM django_migrations")
        return tables, others, sorted(cursor.fetchall())


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run")


def test_a_new_database_is_what_the_migrations_would_have_made(db, new_database):
    assert schema_of(new_database) == schema_of(connection)
