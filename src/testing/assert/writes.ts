import { isDeepStrictEqual, types } from 'node:util';
import type { DataSource, EntityTarget, ObjectLiteral } from 'typeorm';
import { matches, mismatch } from './matches';
import { pathOf, takeSnapshot, type StoredRow, type TableSnapshot } from './snapshot';

/** Each list has a part of every such row, in any order. A list that is left out is empty. */
export interface TableWrites {
  readonly added?: readonly object[];
  /** With their new values. A row that had these values already may be listed too. */
  readonly changed?: readonly object[];
  readonly removed?: readonly object[];
}

/** In milliseconds. The test reads the clock later than the code did, and a column may round to seconds. */
const TIME_TOLERANCE = 60_000;
/** Relative. A column of single precision keeps about seven digits. */
const FLOAT_TOLERANCE = 1e-6;
const NUMERAL = /^-?\d+(?:\.(\d+))?$/;

/** Whether a column may give back `stored` after it was given `written`. */
export function isStoredAs(stored: unknown, written: unknown): boolean {
  if (types.isDate(stored) && types.isDate(written))
    return Math.abs(Number(stored) - Number(written)) <= TIME_TOLERANCE;
  const numeralOf = (value: unknown): RegExpExecArray | null =>
    /^(string|number|bigint)$/.test(typeof value) ? NUMERAL.exec(String(value)) : null;
  const numeral = numeralOf(stored);
  if (!numeral || !numeralOf(written)) return isDeepStrictEqual(stored, written);
  const [text, decimals] = numeral;
  if (decimals === undefined) return text === String(written).replace(/\.0+$/, '');
  const rounding = typeof stored === 'string' ? 0.51 / 10 ** decimals.length : Number(text) * FLOAT_TOLERANCE;
  return Math.abs(Number(stored) - Number(written)) <= Math.abs(rounding);
}

function asObject(row: StoredRow): ObjectLiteral {
  const object: ObjectLiteral = {};
  for (const [column, value] of row) {
    const keys = pathOf(column).split('.');
    const last = keys.pop() as string;
    keys.reduce((holder, key) => (holder[key] ??= {}) as ObjectLiteral, object)[last] = value;
  }
  return object;
}

/** `listed` are the rows that the test expects to have changed. */
function writesBetween(before: TableSnapshot, after: TableSnapshot, listed: readonly object[]): TableWrites {
  const rows = (snapshot: TableSnapshot, isWanted: (key: string, row: StoredRow) => boolean): object[] =>
    [...snapshot].filter(([key, row]) => isWanted(key, row)).map(([, row]) => asObject(row));
  const isChanged = (key: string, row: StoredRow): boolean =>
    !isDeepStrictEqual(before.get(key), row) ||
    listed.some((each) => matches(asObject(row), each, isStoredAs));
  return {
    added: rows(after, (key) => !before.has(key)),
    changed: rows(after, (key, row) => before.has(key) && isChanged(key, row)),
    removed: rows(before, (key) => !after.has(key)),
  };
}

/**
 * Notes the rows of some tables. The function that it gives asserts all that has been written to them since, by the
 * entities' names. A table that it does not name must be as it was.
 */
export async function watchWrites(
  dataSource: DataSource,
  tables: readonly EntityTarget<ObjectLiteral>[],
): Promise<(expected: Readonly<Record<string, TableWrites>>) => Promise<void>> {
  const entities = tables.map((table) => dataSource.getMetadata(table));
  const snapshots = new Map<(typeof entities)[number], TableSnapshot>();
  for (const entity of entities) snapshots.set(entity, await takeSnapshot(dataSource, entity));
  return async function assertWrites(expected) {
    const unwatched = Object.keys(expected).find((name) => !entities.some((each) => each.name === name));
    if (unwatched !== undefined) throw new Error(`${unwatched} is not watched. Pass it to watchWrites.`);
    for (const [entity, before] of snapshots) {
      const wanted = expected[entity.name] ?? {};
      const actual = writesBetween(before, await takeSnapshot(dataSource, entity), wanted.changed ?? []);
      for (const kind of ['added', 'changed', 'removed'] as const)
        if (!matches(actual[kind], new Set(wanted[kind]), isStoredAs))
          throw mismatch(
            `These rows of ${entity.name} were ${kind}`,
            actual[kind],
            wanted[kind] ?? [],
            assertWrites,
          );
    }
  };
}
