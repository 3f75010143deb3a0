name: memory
description: Lets the bot keep notes from one run to the next. You can read and clear them.
provides: memory

usage_instructions_to_llm: |
  The `memory` tool holds the notes that you kept in earlier runs. View /memories before you start, and read what bears on the task.

  Before you finish, note what a later run would need and could not quickly find again: the user's wishes, decisions and their reasons, what was tried, and what is left. Keep one subject in each note, correct or delete what is out of date, and never store a password or a key.

  A note may be stale or mistaken. The user's task and what you see now come first.
