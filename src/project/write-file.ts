import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { InputError } from '../model/problem';
import { shortPath } from './files';

const PERMIT = 'Get permission to write the file and its folder, or choose another path.';
const MAKE_ROOM = 'Free some space there, or choose a path on another disk.';
const NOT_A_FOLDER = 'A file stands where the path needs a folder. Move it, or choose another path.';

const FIXES: Readonly<Record<string, string>> = {
  EACCES: PERMIT,
  EPERM: PERMIT,
  EROFS: 'Make the file system writable, or choose a path on another one.',
  ENOSPC: MAKE_ROOM,
  EDQUOT: MAKE_ROOM,
  EFBIG: 'Raise the limit on the size of files (`ulimit -f`), or choose a path on another file system.',
  EEXIST: NOT_A_FOLDER,
  ENOTDIR: NOT_A_FOLDER,
  EBUSY: 'Close the program that has it open.',
  ENAMETOOLONG: 'Choose a shorter name.',
};

/** A system error as a problem with its place, cause and fix. `what` is, for example, "the plan". */
function writeFailure(path: string, what: string, error: unknown): unknown {
  const { code, errno } = Object(error) as Partial<NodeJS.ErrnoException>;
  if (code === undefined || errno === undefined) return error;
  const [, reason = 'system error'] = getSystemErrorMap().get(errno) ?? [];
  const cause = `Cannot write ${what}: ${reason} (${code}).`;
  const fix = FIXES[code] ?? 'Check the path and its disk, or choose another path.';
  return Object.assign(new InputError([{ place: { file: shortPath(path) }, cause, fix }]), { cause: error });
}

/** Writes a file in one step, with its folder: whatever fails, there is the old file or the whole new one. */
export function replaceFile(path: string, contents: string | Uint8Array, what: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    // write-file-atomic writes once and ignores how much was written, so on a full disk it would keep a part.
    writeFileAtomic.sync(path, '', { tmpfileCreated: (temporary) => writeFileSync(temporary, contents) });
  } catch (error) {
    throw writeFailure(path, what, error);
  }
}

/** Gives a function that puts the file back as it is now, or removes it if there is none now. */
export function snapshotFile(path: string, what: string): () => void {
  if (!existsSync(path)) return () => rmSync(path, { force: true });
  const contents = readFileSync(path);
  return () => replaceFile(path, contents, what);
}
