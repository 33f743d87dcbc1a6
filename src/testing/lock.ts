import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { realNow, sleep } from '../database/real-timers';
import { digest } from '../project/digest';

// Lock libraries judge a lock's age by `Date` and renew it with `setTimeout`, and tests may fake both.

export type Unlock = () => Promise<void>;

const RETRY_MS = 50;
const RENEW_MS = 10_000;
/** A lock that was not renewed for this long is abandoned, even if some process has its holder's id. */
const ABANDONED_MS = 600_000;

/** The lock is held while this file exists. It contains the holder's process id. */
function fileOf(name: string): string {
  return join(tmpdir(), `typeorm-scenarios-${digest(`${process.getuid?.()} ${name}`)}.lock`);
}

function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

function create(file: string): boolean {
  try {
    writeFileSync(file, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

function isAbandoned(file: string): boolean {
  try {
    if (realNow() - statSync(file).mtimeMs > ABANDONED_MS) return true;
    // The file is empty for a moment after it is created.
    process.kill(Number(readFileSync(file, 'utf8')) || process.pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

function acquire(file: string): boolean {
  if (create(file)) return true;
  // Removing an abandoned lock takes a lock too, or a second waiter could remove the first one's new lock.
  const takeover = `${file}.takeover`;
  if (!isAbandoned(file) || !acquire(takeover)) return false;
  try {
    if (isAbandoned(file)) rmSync(file, { force: true, recursive: true });
  } finally {
    rmSync(takeover, { force: true });
  }
  return create(file);
}

async function renew(file: string, signal: AbortSignal): Promise<never> {
  for (;;) {
    await sleep(RENEW_MS, { signal, ref: false });
    utimesSync(file, realNow() / 1000, realNow() / 1000);
  }
}

/** A lock among this machine's processes. Undefined if another holds it. */
export async function tryLock(name: string): Promise<Unlock | undefined> {
  const file = fileOf(name);
  if (!acquire(file)) return undefined;
  const held = new AbortController();
  // It ends when the lock is released, or its file is gone.
  renew(file, held.signal).catch(() => undefined);
  return async () => {
    if (!held.signal.aborted) rmSync(file, { force: true });
    held.abort();
  };
}

export async function waitForLock(name: string): Promise<Unlock> {
  for (;;) {
    const unlock = await tryLock(name);
    if (unlock) return unlock;
    await sleep(RETRY_MS);
  }
}

export async function withLock<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const unlock = await waitForLock(name);
  return work().finally(unlock);
}

/** Blocks the thread, for the time when runners collect tests and cannot wait. */
export function withLockSync(name: string, work: () => void): void {
  const file = fileOf(name);
  while (!acquire(file)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
  try {
    work();
  } finally {
    rmSync(file, { force: true });
  }
}
