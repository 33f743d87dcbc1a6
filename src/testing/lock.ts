import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { lock, lockSync, type LockOptions } from 'proper-lockfile';
import { digest } from '../project/digest';
import { setTimeout } from './real-time';

export type Unlock = () => Promise<void>;

const RETRY = 50;

// A lock is let go when its process exits, and taken over a minute after that process was killed.
const OPTIONS: LockOptions = { realpath: false, stale: 60_000, onCompromised: () => undefined };

function fileOf(name: string): string {
  return join(tmpdir(), `typeorm-scenarios-${digest(`${userInfo().uid} ${name}`)}`);
}

function unlessHeld(error: unknown): undefined {
  if ((error as { code?: string }).code !== 'ELOCKED') throw error;
  return undefined;
}

/** A lock among this machine's processes. Undefined if another holds it. */
export async function tryLock(name: string): Promise<Unlock | undefined> {
  const unlock = await lock(fileOf(name), OPTIONS).catch(unlessHeld);
  // Unlocking fails only if the lock was taken over.
  return unlock && (() => unlock().catch(() => undefined));
}

export async function waitForLock(name: string): Promise<Unlock> {
  for (;;) {
    const unlock = await tryLock(name);
    if (unlock) return unlock;
    await new Promise((resolve) => setTimeout(resolve, RETRY));
  }
}

export async function withLock<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const unlock = await waitForLock(name);
  return work().finally(unlock);
}

/** Blocks the thread, for the time when runners collect tests and cannot wait. */
export function withLockSync(name: string, work: () => void): void {
  let unlock: (() => void) | undefined;
  while (!unlock) {
    try {
      unlock = lockSync(fileOf(name), OPTIONS);
    } catch (error) {
      unlessHeld(error);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY);
    }
  }
  try {
    work();
  } finally {
    unlock();
  }
}
