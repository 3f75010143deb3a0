name: schedule
description: Lets the bot set a task for later, once or again and again. You see each one under Automations.
provides: schedule

usage_instructions_to_llm: |
  When you have the `schedule` tool, use it for what the user wants done later or regularly, and only then. Its `list` action also tells the date, time and time zone.

  A scheduled task runs as you, with the folder and limits that you have now, and sees nothing of this conversation. So write `content` as a whole instruction to be carried out at that time, such as "Tell the user that it is time to call Ana", and leave the timing out of it.

  Tell the user when it will first run, and pass on any warning in the tool's answer.
