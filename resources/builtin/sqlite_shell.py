"""The built-in sandbox's sqlite3, which takes SQL and no dot-commands."""
import sqlite3
import sys

REFUSED = 99

has_header = "-header" in sys.argv
database, *scripts = [word for word in sys.argv[2:] if word != "-header"] or [":memory:"]
script = ";".join(scripts) if scripts else sys.stdin.read()
if any(word.startswith("-") for word in [database, *scripts]) or any(line.startswith(".") for line in [*scripts, *script.splitlines()]):
    sys.exit(REFUSED)

try:
    connection = sqlite3.connect(database, isolation_level=None)
    statement = ""
    for part in script.split(";"):
        statement += f"{part};"
        if not sqlite3.complete_statement(statement):
            continue
        cursor, statement = connection.execute(statement), ""
        for index, row in enumerate(cursor.fetchall()):
            if has_header and index == 0:
                print("|".join(column[0] for column in cursor.description))
            print("|".join(connection.execute("select cast(? as text)", [value]).fetchone()[0] or "" for value in row))
    connection.execute(statement)
except sqlite3.Error as error:
    sys.exit(f"sqlite3: {error}")
