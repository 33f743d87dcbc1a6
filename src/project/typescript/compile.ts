import { dirname } from 'node:path';
import { entry } from '../../model/memo';
import { findUp, type ModuleFormat } from '../files';
import { changedPaths, readCached, writeCached, type Compiled } from './cache';
import { Compiler } from './compiler';

const compilers = new Map<string, Compiler>();

function compilerFor(file: string, format: ModuleFormat): Compiler {
  const tsconfig = findUp('tsconfig.json', dirname(file));
  const folder = dirname(tsconfig ?? findUp('package.json', dirname(file)) ?? file);
  const key = `${format} ${folder}`;
  // A runner in watch mode asks for a file again after an edit.
  if (compilers.get(key)?.hasOldTextOf(file)) compilers.delete(key);
  return entry(compilers, key, () => new Compiler(folder, tsconfig, format));
}

/**
 * A TypeScript file as JavaScript. The compiler is loaded only if the cache is out of date, and it reads the whole
 * program only if types may have changed or the file needs them.
 */
export function compile(file: string, format: ModuleFormat): Compiled {
  const cached = readCached(file, format);
  if (cached && changedPaths(cached.stamps).length === 0) return cached;
  const compiler = compilerFor(file, format);
  const output = (cached && compiler.compileAlone(file, cached.program)) ?? compiler.compile(file);
  writeCached(file, format, output);
  return output;
}
