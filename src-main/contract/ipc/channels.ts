/** Kept free of zod, so that the preload script stays a few lines long. */
export const CALL_CHANNEL = 'botyard:call'
export const PUSH_CHANNEL = 'botyard:push'
