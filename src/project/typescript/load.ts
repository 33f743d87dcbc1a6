import { readFileSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { digest } from '../digest';
import { cacheFolder, ifPossible, stampOf, writeToCache } from './cache';
import type { TypeScript } from './options';

export interface LoadedCompiler {
  readonly ts: TypeScript;
  /** Call this after a compilation, so that the bytecode covers the functions that one needs. */
  readonly saveBytecode: () => void;
}

/**
 * Loads the compiler from V8's bytecode where the project's cache has it. Parsing its 9 MB takes longer than
 * compiling an edited file does.
 */
export function loadCompiler(path: string, project: string): LoadedCompiler {
  const folder = cacheFolder(project);
  if (folder === undefined || path in require.cache)
    return { ts: require(path) as TypeScript, saveBytecode: () => undefined };
  // V8 checks only the length of the source, so the name tells one source from another.
  const file = join(folder, `bytecode-${digest(`${path} ${stampOf(path)} ${cachedDataVersionTag()}`)}`);
  const cachedData = ifPossible(() => readFileSync(file));
  const script = new Script(Module.wrap(readFileSync(path, 'utf8')), { filename: path, cachedData });
  const module = Object.assign(new Module(path), { filename: path, loaded: true });
  (script.runInThisContext() as Function)(module.exports, createRequire(path), module, path, dirname(path));
  require.cache[path] = module;
  let isSaved = cachedData !== undefined && !script.cachedDataRejected;
  return {
    ts: module.exports as TypeScript,
    saveBytecode() {
      if (!isSaved) writeToCache(file, script.createCachedData());
      isSaved = true;
    },
  };
}
