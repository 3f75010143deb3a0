name: browser
tool_type: internal
description: Opens, reads and fills in web pages with headless Chromium. The bot also needs a network.

install_commands:
  - apt-get update
  - apt-get install -y --no-install-recommends chromium chromium-driver fonts-liberation python3
  - mkdir -p /etc/chromium/policies/managed && ln -sf /tmp/.browser/policy.json /etc/chromium/policies/managed/botyard.json

verify_commands:
  - chromium --version
  - chromedriver --version

files_to_copy:
  - src: browser/browser.py
    dest: /usr/local/bin/browser
    permissions: 5
  - src: browser/outline.js
    dest: /usr/local/share/browser/outline.js
    permissions: 4

usage_instructions_to_llm: |
  `browser` is a shell command that drives one Chromium. It stays open between commands, with its page and cookies.

      browser open URL               go to a page, and read it
      browser read [PART]            read the page as it is now; a long one comes in parts
      browser find TEXT              only the lines of the page that hold TEXT
      browser click N                click element N, and read the page
      browser type N TEXT [--enter]  replace what field N holds, or choose TEXT in a list; --enter submits
      browser back                   go back, and read the page
      browser screenshot [FILE] [N]  save the window as a PNG, scrolled to element N; see it with view_image
      browser close                  start afresh

  A page comes as text in which all that you can use has a number: `[3 link: Prices]`, `[4 text: Email = "a@b.c"]`.
  The numbers hold until another page loads. Quote URLs and text, and join commands with && to save steps.
  If a page is still loading its content, run `sleep 2; browser read`. Downloads go to /tmp/downloads.
