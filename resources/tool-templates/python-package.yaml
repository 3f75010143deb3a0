name: python-package
description: Reads and writes Excel workbooks.

# Put the name of your package in place of openpyxl, here and below.
install_commands:
  - pip install openpyxl

verify_commands:
  - python3 -c "import openpyxl"

usage_instructions_to_llm: |
  Python has the openpyxl package. Use it to read and write .xlsx files.
  Pass `data_only=True` to `load_workbook` to get the values of formulas.
