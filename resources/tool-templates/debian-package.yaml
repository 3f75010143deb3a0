name: debian-package
description: Queries SQLite databases and CSV files.

# Put the name of your package in place of sqlite3, here and below.
install_commands:
  - apt-get update
  - apt-get install -y --no-install-recommends sqlite3

verify_commands:
  - sqlite3 --version

usage_instructions_to_llm: |
  Query a database with `sqlite3 -header -csv FILE "SELECT ..."`.
  Query a CSV file with `sqlite3 :memory: ".import --csv FILE data" "SELECT ... FROM data"`.
