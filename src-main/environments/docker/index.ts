// One module to load, and only when Docker is used.
export { sweep, abandonedContainer } from './abandoned.ts'
export { forgetTool, listCachedImages, pruneCachedImages } from './cached-images.ts'
export { connectDocker } from './connect.ts'
export { DockerEnvironment } from './docker-environment.ts'
export { explain } from './failures.ts'
