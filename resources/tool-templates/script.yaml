name: script
description: Lists the most frequent words in a text file.

# The script is in a folder beside this file. Edit it there, or name your own.
files_to_copy:
  - src: script/top-words.sh
    dest: /usr/local/bin/top-words
    permissions: 5

# Files arrive after the install and its checks, so a script is checked here.
setup_commands:
  - echo "one two two" | top-words

usage_instructions_to_llm: |
  `top-words FILE` prints the twenty most frequent words in a text file, with their counts.
