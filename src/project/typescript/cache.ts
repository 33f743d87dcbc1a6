import { mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entry, memo } from '../../model/memo';
import { digest } from '../digest';
import { findUp, type ModuleFormat } from '../files';
import { mayAffectOtherFiles } from './standalone';

export interface Compiled {
  /** JavaScript, with its source map inline. */
  readonly code: string;
  /** The project's own file behind each import, as the compiler resolved it. */
  readonly imports: Readonly<Record<string, string>>;
}

/** Paths that the compiler read or looked for, each with its `stampOf`. */
export type Stamps = Readonly<Record<string, string>>;

/** What the compiler knew of a whole program. The outputs of that program share it. */
export interface ProgramFacts {
  readonly stamps: Stamps;
  /** The files whose types decide no output. An edit to one, such as a scenario or a test, spares the others. */
  readonly leaves: readonly string[];
  /** The names of the members of every `const enum`. */
  readonly inlinedNames: readonly string[];
}

export interface Output extends Compiled {
  readonly program: ProgramFacts;
  /** The source file, and whatever else this output depends on that the program's stamps lack. */
  readonly stamps: Stamps;
}

/** An output as it is stored: it names the file that holds its program's facts. */
type StoredOutput = Omit<Output, 'program'> & { readonly program: string };

export function stampOf(path: string): string {
  try {
    const file = statSync(path, { throwIfNoEntry: false });
    return file ? `${file.size} ${file.ctimeMs}` : 'missing';
  } catch {
    return 'missing';
  }
}

export function changedPaths(stamps: Stamps): string[] {
  return Object.keys(stamps).filter((path) => stampOf(path) !== stamps[path]);
}

const folderAbove = new Map<string, string | undefined>();

/** Where the cache of the project that holds `folder` lies. */
export function cacheFolder(folder: string): string | undefined {
  const modules = entry(folderAbove, folder, () => findUp('node_modules', folder));
  return modules && join(modules, '.cache', 'typeorm-scenarios');
}

function outputName(source: string, format: ModuleFormat): string {
  return `output-${digest(`${format} ${source}`)}.json`;
}

/** A cache that cannot be read or changed, as in a read-only checkout, only costs time. */
export function ifPossible<Result>(access: () => Result): Result | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}

function readJson(path: string): unknown {
  return ifPossible(() => JSON.parse(readFileSync(path, 'utf8')) as unknown);
}

/** Replaces a file of the cache in one step, since other processes may be reading it. */
export function writeToCache(path: string, data: string | Buffer): void {
  const writeFileAtomic = require('write-file-atomic') as typeof import('write-file-atomic');
  ifPossible(() => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileAtomic.sync(path, data, { fsync: false });
  });
}

function stillHold({ stamps, leaves }: ProgramFacts): boolean {
  const isStillLeaf = (path: string): boolean =>
    leaves.includes(path) && ifPossible(() => mayAffectOtherFiles(readFileSync(path, 'utf8'))) === false;
  return changedPaths(stamps).every(isStillLeaf);
}

/** By path. Null for facts that no longer hold. */
const programs = new Map<string, ProgramFacts | null>();

function readProgram(path: string): ProgramFacts | null {
  return entry(programs, path, () => {
    const facts = readJson(path) as ProgramFacts | undefined;
    if (facts && stillHold(facts)) return facts;
    ifPossible(() => rmSync(path, { force: true }));
    return null;
  });
}

/** The file's last output, if its program's facts still hold. Its own stamps may not. */
export function readCached(source: string, format: ModuleFormat): Output | undefined {
  const folder = cacheFolder(dirname(source));
  if (folder === undefined) return undefined;
  const stored = readJson(join(folder, outputName(source, format))) as StoredOutput | undefined;
  const program = stored && readProgram(join(folder, stored.program));
  return stored && program ? { ...stored, program } : undefined;
}

/** The file that names the last program that was compiled for a project. */
function latestPath(project: string, format: ModuleFormat): string | undefined {
  const folder = cacheFolder(project);
  return folder && join(folder, `latest-${digest(`${format} ${project}`)}.json`);
}

/** The facts of the project's last program, if they still hold. They serve a file that has no output yet. */
export function readLatestProgram(project: string, format: ModuleFormat): ProgramFacts | undefined {
  const path = latestPath(project, format);
  const name = path && readJson(path);
  return (path && typeof name === 'string' && readProgram(join(dirname(path), name))) || undefined;
}

const nameOf = memo((facts: ProgramFacts) => `program-${digest(JSON.stringify(facts))}.json`);

export function writeCached(source: string, project: string, format: ModuleFormat, output: Output): void {
  const folder = cacheFolder(dirname(source));
  if (folder === undefined) return;
  const program = nameOf(output.program);
  if (!programs.get(join(folder, program))) {
    writeToCache(join(folder, program), JSON.stringify(output.program));
    const latest = latestPath(project, format);
    if (latest !== undefined) writeToCache(latest, JSON.stringify(program));
  }
  programs.set(join(folder, program), output.program);
  const stored: StoredOutput = { ...output, program };
  writeToCache(join(folder, outputName(source, format)), JSON.stringify(stored));
}
