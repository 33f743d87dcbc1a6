import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DataSource } from 'typeorm';
import { withOwnRunner } from '../../database/own-runner';
import { WORKER_LABEL, WORKER_PREFIX, type FileCopying } from '../../dialects/workers';
import { tryLock, waitForLock } from '../lock';
import type { DatabaseCopy } from './copy';

// A copy lies in a temporary folder with a label. Its worker holds a lock that is named after the folder.

/** Locks are each user's own, so a user looks only at their own folders. */
const PREFIX = `${WORKER_PREFIX}${process.getuid?.() ?? ''}_`;

const labelFile = (folder: string): string => join(folder, 'label.txt');

function isOurs(folder: string): boolean {
  return existsSync(labelFile(folder)) && readFileSync(labelFile(folder), 'utf8') === WORKER_LABEL + folder;
}

export async function removeAbandonedFiles(): Promise<void> {
  const names = readdirSync(tmpdir()).filter((name) => name.startsWith(PREFIX));
  for (const folder of names.map((name) => join(tmpdir(), name)).filter(isOurs)) {
    const unlock = await tryLock(folder);
    try {
      if (unlock) rmSync(folder, { recursive: true, force: true });
    } finally {
      await unlock?.();
    }
  }
}

export async function copyFile(dataSource: DataSource, copying: FileCopying): Promise<DatabaseCopy> {
  const folder = mkdtempSync(join(tmpdir(), PREFIX));
  const unlock = await waitForLock(folder);
  const drop = async (): Promise<void> => {
    rmSync(folder, { recursive: true, force: true });
    await unlock();
  };
  const name = join(folder, 'worker.sqlite');
  try {
    writeFileSync(labelFile(folder), WORKER_LABEL + folder);
    await withOwnRunner(dataSource, (runner) => copying.copyTo(runner, name));
    return { name, drop };
  } catch (error) {
    await drop();
    throw error;
  }
}
