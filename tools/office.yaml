name: office
tool_type: internal
description: Makes charts and slides, changes Word files, and converts documents, with LibreOffice and Python.

install_commands:
  - apt-get update
  - >-
    apt-get install -y --no-install-recommends
    libreoffice-calc-nogui libreoffice-impress-nogui libreoffice-writer-nogui poppler-utils fonts-crosextra-carlito fonts-liberation2
  - pip install --no-cache-dir openpyxl python-docx python-pptx

verify_commands:
  - python3 -c "import openpyxl, docx, pptx"
  - pdftoppm -v
  - soffice --version

usage_instructions_to_llm: |
  For what read_document, write_document and edit_workbook cannot do, you have the Python packages openpyxl, docx
  and pptx, poppler's commands (pdftotext, pdftoppm, pdfunite, pdfseparate), and LibreOffice:

      soffice --headless --convert-to pdf --outdir /tmp FILE    also to docx, xlsx or pptx, as from .doc and .xls

  openpyxl drops the charts, pictures and calculated values of a workbook that it loads and saves. So change the
  cells of an existing workbook with edit_workbook, and save what openpyxl makes of one under a new name.
  To check how a file looks, convert it to a PDF in /tmp and look at that with view_image.
