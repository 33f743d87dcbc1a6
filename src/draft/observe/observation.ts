import type { EntityMetadata } from 'typeorm';
import type { Loaded } from '../../read/suite';
import { takeSnapshot, type TableSnapshot } from '../../testing/assert/snapshot';
import type { Ending } from '../call';
import { termsIn, type DraftTerm } from '../path';
import type { Trace } from '../trace/trace';
import { CaseValues } from './case-values';
import { ValueObserver } from './values';
import { TableObserver } from './writes';

/** What a test is to assert of one call. */
export interface Observation {
  readonly throws: boolean;
  readonly value: DraftTerm;
  /** By the name of each entity that was written to: its entry for `assertWrites`, or an unknown term. */
  readonly writes: ReadonlyMap<string, DraftTerm>;
  /** By the same names, the columns that got new values. */
  readonly columns: ReadonlyMap<string, ReadonlySet<string>>;
}

/** Makes a call, and puts what it returns and writes in terms of its case's rows and inputs. */
export async function observeCall(
  call: () => Promise<Ending>,
  tables: readonly EntityMetadata[],
  given: Loaded,
  trace: Trace,
): Promise<Observation> {
  const { dataSource } = trace;
  const snapshots = new Map<EntityMetadata, TableSnapshot>();
  for (const entity of tables) snapshots.set(entity, await takeSnapshot(dataSource, entity));
  const ending = await call();
  const values = new ValueObserver(trace, new CaseValues(dataSource, given));
  const value = values.ending(ending);
  const writes = new Map<string, DraftTerm>();
  const columns = new Map<string, ReadonlySet<string>>();
  for (const [entity, before] of snapshots) {
    const table = new TableObserver(entity, trace, values);
    const term = table.observe(before, await takeSnapshot(dataSource, entity));
    if (term) writes.set(entity.name, term);
    columns.set(entity.name, table.columns);
  }
  return { throws: ending.throws, value, writes, columns };
}

/** The tables and columns that were written to, and of which a test can say nothing. */
export function unasserted({ writes, columns }: Observation): string[] {
  return [...writes].flatMap(([entity, term]) => {
    if (term.kind === 'unknown') return [entity];
    const named = termsIn(term).flatMap((part) =>
      part.kind === 'object' ? part.entries.map(([key]) => key) : [],
    );
    const lost = [...(columns.get(entity) ?? [])].filter(
      (path) => !path.split('.').every((key) => named.includes(key)),
    );
    return lost.map((path) => `${entity}.${path}`);
  });
}
