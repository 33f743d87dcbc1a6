import { dirname } from 'node:path';
import { entry } from '../../model/memo';
import { findUp, type ModuleFormat } from '../files';
import { readCached, writeCached, type Compiled } from './cache';
import { Compiler } from './compiler';

const compilers = new Map<string, Compiler>();

/** A TypeScript file as JavaScript. The compiler is loaded only if the cache is out of date. */
export function compile(file: string, format: ModuleFormat): Compiled {
  const cached = readCached(file, format);
  if (cached) return cached;
  const tsconfig = findUp('tsconfig.json', dirname(file));
  const folder = dirname(tsconfig ?? findUp('package.json', dirname(file)) ?? file);
  const compiler = entry(compilers, `${format} ${folder}`, () => new Compiler(folder, tsconfig, format));
  const compiled = compiler.compile(file);
  writeCached(file, format, compiled, compiler.stamps);
  return compiled;
}
