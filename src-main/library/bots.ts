import { MicroBot, type BotOptions } from './micro-bot.ts'

/** Answers questions about a folder, and changes nothing in it. */
export class ReadingBot extends MicroBot {
  constructor(options: BotOptions = {}) {
    super({ ...options, bot: 'reading' })
  }
}

/** Creates and edits files in a folder. */
export class WritingBot extends MicroBot {
  constructor(options: BotOptions = {}) {
    super({ ...options, bot: 'writing' })
  }
}

/** Finds the cause of a failure in the file that `run` is given as `log`. */
export class LogAnalysisBot extends MicroBot {
  constructor(options: BotOptions = {}) {
    super({ ...options, bot: 'log-analysis' })
  }
}

/** Answers a question from the web. It needs Docker. */
export class BrowsingBot extends MicroBot {
  constructor(options: BotOptions = {}) {
    super({ ...options, bot: 'browsing' })
  }
}

/** Splits a task into parts for other bots, on one budget. */
export class AgentBoss extends MicroBot {
  constructor(options: BotOptions = {}) {
    super({ ...options, bot: 'boss' })
  }
}
