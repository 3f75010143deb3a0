"""The built-in sandbox's iconv, for the encodings in which Python and glibc agree."""
import getopt
import re
import sys

REFUSED = 99
KNOWN = r"utf-?8|utf-16([lb]e)?|(us-)?ascii|latin1|iso-8859-(1|2|15)|(windows-|cp)125[012]"

try:
    pairs, names = getopt.gnu_getopt(sys.argv[2:], "f:t:o:")
except getopt.GetoptError:
    sys.exit(REFUSED)
options = dict(pairs)
source, target = options.get("-f", "utf-8"), options.get("-t", "utf-8")
if len(names) > 1 or options.get("-o", "") in names or not all(re.fullmatch(KNOWN, one, re.I) for one in (source, target)):
    sys.exit(REFUSED)

try:
    data = sys.stdin.buffer.read() if names in ([], ["-"]) else open(names[0], "rb").read()
    fault = None
    # What comes before a fault is written all the same.
    try:
        text = data.decode(source)
    except UnicodeDecodeError as error:
        text, fault = data[: error.start].decode(source), error
    try:
        result = text.encode(target) if text else b""
    except UnicodeEncodeError as error:
        result, fault = text[: error.start].encode(target), error
    with sys.stdout.buffer if options.get("-o", "-") == "-" else open(options["-o"], "wb") as output:
        output.write(result)
    sys.exit(fault and f"iconv: illegal input sequence: {fault}")
except OSError as error:
    sys.exit(f"iconv: {error}")
