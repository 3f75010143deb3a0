name: blank

install_commands: []

verify_commands: []

usage_instructions_to_llm: |
  Say here what the tool does and how to call it.
