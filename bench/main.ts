import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { DIALECTS } from '../test/support/databases';
import { checkOutBaseline, copyCheckout } from './checkout';
import { benchEdits } from './edit';
import { benchFixture } from './fixture';
import { benchKeptRows } from './kept';
import { measureLoad } from './load';
import { benchBoundaries, benchQueries, benchSolving } from './solve';
import { atLeast, printTargets, type Target } from './targets';

async function benchLoading(): Promise<Target[]> {
  const times = await measureLoad();
  console.table(
    times.map(({ dialect, rows, save, write, seed }) => ({
      dialect,
      rows,
      'save in chunks, ms': Math.round(save),
      'load, ms': Math.round(write),
      'all of seed, ms': Math.round(seed),
    })),
  );
  return times.map(({ dialect, save, write }) => atLeast(`${dialect}: load, times faster`, save / write, 3));
}

async function benchFixtures(): Promise<Target[]> {
  const servers = DIALECTS.filter((dialect) => dialect !== 'sqlite');
  const times = [];
  for (const dialect of servers) times.push({ dialect, ...(await benchFixture(dialect)) });
  console.table(
    times.map(({ fixture, deleteAndSave, truncateAndSave, ...suite }) => ({
      ...suite,
      'fixture, ms': Math.round(fixture),
      'DELETE and save, ms': Math.round(deleteAndSave),
      'TRUNCATE and save, ms': Math.round(truncateAndSave),
    })),
  );
  return times.map(({ dialect, fixture, truncateAndSave }) =>
    atLeast(`${dialect}: fixture, times faster than clear() and save`, truncateAndSave / fixture, 10),
  );
}

async function bench(files: string[], { only }: { only?: string }): Promise<void> {
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`);
  if (DIALECTS.length < 3)
    console.log('Set TEST_POSTGRES_URL and TEST_MYSQL_URL to measure on both servers.');
  const runs = (part: string): boolean => (only ?? part) === part;
  const folder = mkdtempSync(join(tmpdir(), 'scenarios-bench-'));
  const paths = files.map((file) => resolve(file));
  try {
    const checkout = copyCheckout(join(folder, 'current'));
    printTargets([
      ...(runs('edit') ? benchEdits(checkout) : []),
      ...(runs('kept') ? await benchKeptRows(checkout) : []),
      ...(runs('solve') ? benchSolving(checkout, checkOutBaseline(join(folder, 'baseline')), paths) : []),
      ...(runs('queries') ? benchQueries(checkout) : []),
      ...(runs('boundary') ? await benchBoundaries(checkout, only ? paths : []) : []),
      ...(runs('load') ? await benchLoading() : []),
      ...(runs('fixture') ? await benchFixtures() : []),
    ]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

void new Command('bench')
  .argument('[files...]', 'more model files to solve')
  .addOption(
    new Option('--only <part>').choices(['edit', 'kept', 'solve', 'queries', 'boundary', 'load', 'fixture']),
  )
  .action(bench)
  .parseAsync();
