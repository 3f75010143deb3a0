name: tesseract_ocr
tool_type: internal
description: Reads the text in scans, photos and PDFs with Tesseract OCR.

install_commands:
  - apt-get update
  - apt-get install -y --no-install-recommends tesseract-ocr poppler-utils

verify_commands:
  - tesseract --version
  - pdftoppm -v

files_to_copy:
  - src: tesseract_ocr/ocr.sh
    dest: /usr/local/bin/ocr
    permissions: 5

usage_instructions_to_llm: |
  You cannot see images, but `ocr` reads the English text in an image (PNG, JPEG, TIFF, WebP) or a PDF:

      ocr FILE           the text, page by page
      ocr FILE --words   one word a line: page, left, top, width, height, confidence (0 to 100), text

  Use `--words` when you need confidence scores, or must work out which value sits beside which label.
  OCR reports neither lines nor boxes, so an empty field shows only as a label with nothing next to it.

  For other options, call Tesseract itself: `tesseract page.png stdout --psm 6`.
