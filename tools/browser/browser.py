#!/usr/bin/python3
"""Drives one headless Chromium over WebDriver. chromedriver outlives each command, and so the page does too."""

import base64
import http.client
import json
import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STATE = Path(tempfile.gettempdir()) / ".browser/session.json"
OUTLINE = Path(__file__).resolve().parents[1] / "share/browser/outline.js"
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
ENTER, SELECT_ALL, BACKSPACE = "\ue007", "\ue009a\ue000", "\ue003"
RELAY = "http://127.0.0.1:3128"
PART_SIZE = 8000
LOAD_SECONDS = 25

FLAGS = [
    "--headless=new",
    # Chromium's own sandbox needs privileges that the container, which confines it instead, does not have.
    "--no-sandbox",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    # Without these two it still contacts Google, for the time and for components.
    "--disable-features=NetworkTimeServiceQuerying",
    "--component-updater=url-source=http://localhost:1",
    "--remote-debugging-pipe",
    "--window-size=1280,900",
]

# Ends when the page has loaded and then stayed the same for a moment, or has had its time.
SETTLE = """
const done = arguments[0], start = Date.now()
let changed = start
new MutationObserver(() => (changed = Date.now())).observe(document, { subtree: true, childList: true, characterData: true })
const look = () => {
  const isQuiet = document.readyState === 'complete' && Date.now() - changed > 400
  isQuiet || Date.now() - start > 3000 ? done() : setTimeout(look, 50)
}
look()
"""

CHOOSE = """
const [list, wanted] = arguments
const option = [...list.options].find((o) => [o.text, o.value].some((t) => t.trim().toLowerCase() === wanted))
return option ?? [...list.options].map((o) => o.text.trim()).join(' | ')
"""

GONE = "That element is no longer on the page. Run `browser read` for the current numbers."
ADVICE = {
    "stale element reference": GONE,
    "no such element": GONE,
    "element click intercepted": "Something covers that element, such as a cookie notice. Read the page and close that first.",
    "element not interactable": "That element is hidden, or cannot be used that way. Read the page again.",
    "invalid element state": "That element is disabled or read-only.",
    "timeout": f"The page did not load within {LOAD_SECONDS} seconds. `browser read` shows what has arrived.",
}


class Failure(Exception):
    def __init__(self, message, code=None):
        super().__init__(message)
        self.code = code


def proxy_flags():
    """Chromium would otherwise go around the proxy for every address of the loopback."""
    proxy = os.environ.get("https_proxy", "")
    return [f"--proxy-server={proxy}", "--proxy-bypass-list=<-loopback>;localhost"] if proxy == RELAY else []


def trust_company_ca():
    """Chromium reads no variable for this, but browser.yaml has linked one of its policy files here."""
    bundle = Path(os.environ.get("NODE_EXTRA_CA_CERTS", ""))
    blocks = re.findall(r"BEGIN CERTIFICATE-----([^-]+)", bundle.read_text()) if bundle.is_file() else []
    (STATE.parent / "policy.json").write_text(json.dumps({"CACertificates": ["".join(block.split()) for block in blocks]}))


class Browser:
    def __init__(self, state):
        self.state = state

    @classmethod
    def current(cls):
        if not STATE.exists():
            raise Failure("No page is open. Start with `browser open URL`.")
        return cls(json.loads(STATE.read_text()))

    @classmethod
    def start(cls):
        STATE.parent.mkdir(mode=0o700, exist_ok=True)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        # The secret path keeps out pages, and other programs on a shared network.
        base = f"/{secrets.token_hex(16)}"
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        command = ["chromedriver", f"--port={port}", f"--url-base={base}"]
        home = {**os.environ, "HOME": str(STATE.parent)}
        trust_company_ca()
        driver = subprocess.Popen(command, env=home, start_new_session=True, **quiet)
        browser = cls({"pid": driver.pid, "port": port, "base": base})
        while driver.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        wishes = {
            "pageLoadStrategy": "eager",
            "unhandledPromptBehavior": "ignore",
            "timeouts": {"pageLoad": LOAD_SECONDS * 1000, "script": 15000},
            "goog:chromeOptions": {"args": FLAGS + proxy_flags(), "prefs": {"download.default_directory": "/tmp/downloads"}},
        }
        try:
            session = browser.ask("/session", {"capabilities": {"alwaysMatch": wishes}})
        except Failure as failure:
            browser.close()
            raise Failure(f"Chromium did not start. The sandbox may be short of memory or processes. {failure}")
        browser.state["base"] += f"/session/{session['sessionId']}"
        STATE.write_text(json.dumps(browser.state))
        return browser

    def close(self):
        STATE.unlink(missing_ok=True)
        try:
            os.killpg(self.state["pid"], signal.SIGKILL)
        except ProcessLookupError:
            pass

    def ask(self, path, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.state["port"], timeout=LOAD_SECONDS + 20)
        try:
            method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
            connection.request(method, self.state["base"] + path, data)
            response = connection.getresponse()
            value = json.load(response)["value"]
        except (OSError, ValueError, http.client.HTTPException):
            raise self.lost()
        if response.status == 200:
            return value
        code, message = value["error"], value["message"].split("\n")[0]
        if code == "unexpected alert open":
            self.answer_dialog()
            return self.ask(path, body)
        if code == "invalid session id" or re.search("crashed|disconnected:|not reachable", message):
            raise self.lost()
        network = re.search(r"net::(ERR_\w+)", message)
        raise Failure(unreachable(network[1]) if network else ADVICE.get(code, message), code)

    def lost(self):
        self.close()
        return Failure("The browser crashed or hung, and was closed. Start again with `browser open URL`.", "lost")

    def answer_dialog(self):
        print(f"The page showed a dialog, which was accepted: {json.dumps(self.ask('/alert/text'))}")
        self.ask("/alert/accept", {})

    def run(self, script, *args):
        return self.ask("/execute/sync", {"script": script, "args": args})

    def element(self, number):
        if not re.fullmatch("[0-9]+", number):
            raise Failure(f"Name an element by its number, such as 3 for [3 link: Prices], and not by {number!r}.")
        found = self.run("return window[Symbol.for('browser.elements')]?.[arguments[0] - 1]", int(number))
        if not found:
            raise Failure(f"This page has no element {number}. Run `browser read` for the current numbers.")
        return found

    def act(self, element, action, body):
        """Follows a tab that the action opens."""
        before = self.ask("/window/handles")
        self.ask(f"/element/{element[ELEMENT]}/{action}", body)
        self.settle()
        tabs = self.ask("/window/handles")
        if tabs != before:
            self.ask("/window", {"handle": next((tab for tab in tabs if tab not in before), tabs[0])})
            self.settle()

    def settle(self):
        # A page that moves on to another ends the script that waits in it.
        for _ in range(3):
            try:
                return self.ask("/execute/async", {"script": SETTLE, "args": []})
            except Failure as failure:
                if failure.code not in ("javascript error", "script timeout", "no such window"):
                    raise

    def page(self):
        """A heading and the lines of the page."""
        script = "return [location.href, performance.getEntriesByType('navigation')[0]?.responseStatus, outline()]"
        url, status, page = self.run(f"{OUTLINE.read_text()}\n{script}")
        if url.startswith("chrome-error:") and (status or 0) < 400:
            raise Failure(unreachable((re.findall(r"ERR_\w+", page["text"]) or ["no reason given"])[0]))
        notes = f" (HTTP {status})" if (status or 0) >= 400 else ""
        return f"Page: {page['title'][:200]}\nURL: {self.ask('/url')[:500]}{notes}\n", page["text"].splitlines()


def unreachable(reason):
    offline = re.search("NAME_NOT_RESOLVED|INTERNET_DISCONNECTED|ADDRESS_UNREACHABLE|NAME_RESOLUTION", reason)
    advice = "Check the address. If every site fails, this sandbox has no network." if offline else "Try another page."
    return f"The page could not be loaded ({reason}). {advice}"


def parts_of(lines):
    parts = [""]
    for line in lines:
        for start in range(0, len(line), PART_SIZE):
            piece = line[start : start + PART_SIZE]
            if parts[-1] and len(parts[-1]) + len(piece) > PART_SIZE:
                parts.append("")
            parts[-1] += piece + "\n"
    return parts


def read(part="1"):
    heading, lines = Browser.current().page()
    parts = parts_of(lines)
    if part not in map(str, range(1, len(parts) + 1)):
        raise Failure(f"Give a part from 1 to {len(parts)}.")
    print(f"{heading}\n{parts[int(part) - 1].rstrip() or '(The page shows no text.)'}")
    if int(part) < len(parts):
        print(f"\n(Part {part} of {len(parts)}. Go on with `browser read {int(part) + 1}`, or use `browser find TEXT`.)")


def find(text):
    heading, lines = Browser.current().page()
    found = [
        f"(part {number}) {line[max(0, at - 300) : at + 300]}"
        for number, part in enumerate(parts_of(lines), 1)
        for line in part.splitlines()
        if (at := line.lower().find(text.lower())) >= 0
    ]
    more = [f"({len(found) - 20} more lines hold it.)"] if len(found) > 20 else []
    print(heading, *(found[:20] or ["No line holds that text."]), *more, sep="\n")


def open_page(url):
    if not re.match(r"[a-z][a-z0-9+.-]*://", url, re.I):
        url = Path(url).resolve().as_uri() if os.path.isfile(url) else f"https://{url}"
    browser = Browser.current() if STATE.exists() else Browser.start()
    try:
        browser.ask("/url", {"url": url})
    except Failure as failure:
        raise Failure(f"{url} is not a web address.") if failure.code == "invalid argument" else failure
    browser.settle()
    read()


def click(number):
    browser = Browser.current()
    browser.act(browser.element(number), "click", {})
    read()


def type_text(number, text, enter=None):
    if enter not in (None, "--enter"):
        raise Failure("Put the text in quotes: browser type N 'some words' [--enter]")
    browser = Browser.current()
    element = browser.element(number)
    kind = browser.run("return arguments[0].isContentEditable ? 'text' : arguments[0].type", element) or ""
    if kind.startswith("select"):
        option = browser.run(CHOOSE, element, text.strip().lower())
        if isinstance(option, str):
            raise Failure(f"The list has no {text!r}. It has: {option[:4000]}")
        browser.act(option, "click", {})
    elif kind in ("", "button", "submit", "reset", "checkbox", "radio"):
        raise Failure(f"Element {number} is not a field. Use `browser click {number}`.")
    else:
        # Real keys, since a page's scripts do not notice a value that is simply set.
        clear = SELECT_ALL + BACKSPACE if re.fullmatch("text|textarea|search|email|url|tel|password|number", kind) else ""
        browser.act(element, "value", {"text": clear + text})
    if enter:
        browser.act(element, "value", {"text": ENTER})
        return read()
    changed = [line for line in browser.page()[1] if f"[{int(number)} " in line]
    print(changed[0][:1000]) if changed else read()


def back():
    browser = Browser.current()
    if browser.run("return history.length") == 1:
        browser.ask("/window", {"handle": browser.ask("/window/handles")[0]})
    else:
        browser.ask("/back", {})
    browser.settle()
    read()


def screenshot(file="/tmp/screenshot.png", number=None):
    if file.isdigit() and number is None:
        return screenshot(number=file)
    browser = Browser.current()
    if number:
        browser.run("arguments[0].scrollIntoView({ block: 'center', behavior: 'instant' })", browser.element(number))
    Path(file).write_bytes(base64.b64decode(browser.ask("/screenshot")))
    print(f"Saved {file}")


def close():
    if STATE.exists():
        Browser.current().close()
    print("The browser is closed.")


# Each with its arguments. Those in brackets may be left out.
COMMANDS = {
    "open": (open_page, "URL"),
    "read": (read, "[PART]"),
    "find": (find, "TEXT"),
    "click": (click, "N"),
    "type": (type_text, "N TEXT [--enter]"),
    "back": (back, ""),
    "screenshot": (screenshot, "[FILE] [N]"),
    "close": (close, ""),
}


def main(name="", *args):
    if name not in COMMANDS:
        raise Failure("Use one of:\n" + "\n".join(f"  browser {name} {usage}" for name, (_, usage) in COMMANDS.items()))
    command, usage = COMMANDS[name]
    if not len(usage.split()) - usage.count("[") <= len(args) <= len(usage.split()):
        raise Failure(f"Use `browser {name} {usage}`, with quotes around text that has spaces.")
    command(*args)


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
    try:
        main(*sys.argv[1:])
    except (Failure, OSError) as problem:
        sys.exit(f"browser: {problem}")
