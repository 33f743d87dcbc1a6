import { dirname } from 'node:path';
import { entry } from '../../model/memo';
import { findUp, type ModuleFormat } from '../files';
import { changedPaths, readCached, readLatestProgram, writeCached, type Compiled } from './cache';
import { Compiler } from './compiler';

const compilers = new Map<string, Compiler>();

function compilerFor(
  file: string,
  project: string,
  tsconfig: string | undefined,
  format: ModuleFormat,
): Compiler {
  const key = `${format} ${project}`;
  // A runner in watch mode asks for a file again after an edit.
  if (compilers.get(key)?.hasOldTextOf(file)) compilers.delete(key);
  return entry(compilers, key, () => new Compiler(project, tsconfig, format));
}

/**
 * A TypeScript file as JavaScript. The compiler is loaded only if the cache is out of date, and it reads the whole
 * program only if types may have changed or the file needs them.
 */
export function compile(file: string, format: ModuleFormat): Compiled {
  const cached = readCached(file, format);
  if (cached && changedPaths(cached.stamps).length === 0) return cached;
  const tsconfig = findUp('tsconfig.json', dirname(file));
  const project = dirname(tsconfig ?? findUp('package.json', dirname(file)) ?? file);
  const compiler = compilerFor(file, project, tsconfig, format);
  const known = cached?.program ?? readLatestProgram(project, format);
  const output = (known && compiler.compileAlone(file, known)) ?? compiler.compile(file);
  writeCached(file, project, format, output);
  return output;
}
