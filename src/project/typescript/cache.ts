import { mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { entry, memo } from '../../model/memo';
import { digest } from '../digest';
import { findUp, type ModuleFormat } from '../files';

export interface Compiled {
  /** JavaScript, with its source map inline. */
  readonly code: string;
  /** The project's own file behind each import, as the compiler resolved it. */
  readonly imports: Readonly<Record<string, string>>;
}

/** Every path that one run of the compiler read or looked for, with its `stampOf`. */
export type Stamps = Readonly<Record<string, string>>;

interface Cached extends Compiled {
  /** Names the file of the stamps that this output depends on. */
  readonly stamps: string;
}

export function stampOf(path: string): string {
  try {
    const { size, ctimeMs } = statSync(path);
    return `${size} ${ctimeMs}`;
  } catch {
    return 'missing';
  }
}

function cacheFolder(source: string): string | undefined {
  const modules = findUp('node_modules', dirname(source));
  return modules && join(modules, '.cache', 'typeorm-scenarios');
}

function outputName(source: string, format: ModuleFormat): string {
  return `${digest(`${format} ${source}`)}.json`;
}

function read(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

/** A cache that cannot be changed, as in a read-only checkout, only costs time. */
function ifWritable(change: () => void): void {
  try {
    change();
  } catch {
    return;
  }
}

const verdicts = new Map<string, boolean>();

function stillHold(stampsFile: string): boolean {
  return entry(verdicts, stampsFile, () => {
    const stamps = read(stampsFile) as Stamps | undefined;
    if (stamps && Object.entries(stamps).every(([path, stamp]) => stampOf(path) === stamp)) return true;
    ifWritable(() => rmSync(stampsFile, { force: true }));
    return false;
  });
}

export function readCached(source: string, format: ModuleFormat): Compiled | undefined {
  const folder = cacheFolder(source);
  if (folder === undefined) return undefined;
  const cached = read(join(folder, outputName(source, format))) as Cached | undefined;
  return cached && stillHold(join(folder, cached.stamps)) ? cached : undefined;
}

const nameOf = memo((stamps: Stamps) => `stamps-${digest(JSON.stringify(stamps))}.json`);
const written = new Set<string>();

export function writeCached(source: string, format: ModuleFormat, compiled: Compiled, stamps: Stamps): void {
  const folder = cacheFolder(source);
  if (folder === undefined) return;
  const write = (name: string, data: Stamps | Cached): void =>
    writeFileAtomic.sync(join(folder, name), JSON.stringify(data), { fsync: false });
  ifWritable(() => {
    mkdirSync(folder, { recursive: true });
    const name = nameOf(stamps);
    if (!written.has(join(folder, name))) write(name, stamps);
    written.add(join(folder, name));
    write(outputName(source, format), { ...compiled, stamps: name });
  });
}
