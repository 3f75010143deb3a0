name: cscope
tool_type: internal
description: Finds definitions, callers and uses in C and C++ code.

install_commands:
  - apt-get update
  - apt-get install -y --no-install-recommends cscope

verify_commands:
  - cscope -V

# The index goes beside the folder, which stays clean. cscope fails when there is no source file, which is no fault of the tool.
setup_commands:
  - cscope -b -q -k -R -f /workdir/.cscope.out || echo "Nothing was indexed."

usage_instructions_to_llm: |
  The folder's C and C++ files are indexed in /workdir/.cscope.out. Ask one question at a time, always with -L:

      cscope -d -f /workdir/.cscope.out -L -1 NAME    where NAME is defined
      cscope -d -f /workdir/.cscope.out -L -0 NAME    everywhere NAME appears
      cscope -d -f /workdir/.cscope.out -L -2 NAME    what the function NAME calls
      cscope -d -f /workdir/.cscope.out -L -3 NAME    what calls the function NAME
      cscope -d -f /workdir/.cscope.out -L -8 FILE    what includes FILE

  Each line of the answer holds a file, a function, a line number and the source line.
  After editing code, index it again from the top of the folder: `cscope -b -q -k -R -f /workdir/.cscope.out`.
