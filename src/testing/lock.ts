import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { lock, lockSync, type LockOptions } from 'proper-lockfile';
import { setTimeout } from '../database/real-timers';
import { digest } from '../project/digest';

export type Unlock = () => Promise<void>;

const RETRY = 50;

/** It holds the id of the process that has the lock. The lock itself lies beside it. */
function fileOf(name: string): string {
  return join(tmpdir(), `typeorm-scenarios-${digest(`${userInfo().uid} ${name}`)}`);
}

function ownerWasKilled(file: string): boolean {
  try {
    process.kill(Number(readFileSync(file, 'utf8')) || process.pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** A lock is taken over two seconds after its process was killed, or a minute after its last sign of life. */
function optionsFor(file: string): LockOptions {
  const stale = ownerWasKilled(file) ? 2000 : 60_000;
  return { realpath: false, stale, onCompromised: () => undefined };
}

function unlessHeld(error: unknown): undefined {
  if ((error as { code?: string }).code !== 'ELOCKED') throw error;
  return undefined;
}

/** A lock among this machine's processes. Undefined if another holds it. */
export async function tryLock(name: string): Promise<Unlock | undefined> {
  const file = fileOf(name);
  const unlock = await lock(file, optionsFor(file)).catch(unlessHeld);
  if (!unlock) return undefined;
  writeFileSync(file, String(process.pid));
  return () => {
    rmSync(file, { force: true });
    // Unlocking fails only if the lock was taken over.
    return unlock().catch(() => undefined);
  };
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
  const file = fileOf(name);
  let unlock: (() => void) | undefined;
  while (!unlock) {
    try {
      unlock = lockSync(file, optionsFor(file));
    } catch (error) {
      unlessHeld(error);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY);
    }
  }
  try {
    writeFileSync(file, String(process.pid));
    work();
  } finally {
    rmSync(file, { force: true });
    unlock();
  }
}
