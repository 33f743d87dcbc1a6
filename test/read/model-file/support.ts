import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { InputError } from '../../../src/model/problem';
import { readModelFiles } from '../../../src/read/model-file';

type Given = Parameters<typeof readModelFiles>[1];

/** Writes 1.json, 2.json and so on for as long as `use` runs. A string or a buffer is written as it is. */
export async function withFiles<Result>(
  contents: readonly unknown[],
  use: (paths: string[]) => Promise<Result>,
) {
  const folder = await mkdtemp(join(tmpdir(), 'models-'));
  try {
    const written = contents.map(async (content, at) => {
      const path = join(folder, `${at + 1}.json`);
      await writeFile(
        path,
        typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
      );
      return path;
    });
    return await use(await Promise.all(written));
  } finally {
    await rm(folder, { recursive: true });
  }
}

export function modelOf(content: unknown, given?: Given) {
  return withFiles([content], (paths) => readModelFiles(paths, given));
}

/** The mistakes in the files, flattened, with file names short of their folder. */
export async function mistakesIn(contents: readonly unknown[], given?: Given) {
  const outcome = await withFiles(contents, (paths) => readModelFiles(paths, given)).catch(
    (error: unknown) => error,
  );
  if (!(outcome instanceof InputError)) throw new Error('The files were not refused', { cause: outcome });
  return outcome.problems.map(({ place, cause, fix }) => ({
    ...place,
    file: basename(place?.file ?? ''),
    cause,
    fix,
  }));
}
