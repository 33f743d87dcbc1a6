import type { EntityMetadata } from 'typeorm';
import type { Loaded } from '../../read/suite';
import { takeSnapshot, type TableSnapshot } from '../../testing/assert/snapshot';
import type { Ending } from '../call';
import type { Term } from '../path';
import type { Trace } from '../trace/trace';
import { CaseValues } from './case-values';
import { ValueObserver } from './values';
import { TableObserver } from './writes';

/** What a test is to assert of one call. */
export interface Observation {
  readonly throws: boolean;
  readonly value: Term;
  /** By the name of each entity that was written to: its entry for `assertWrites`, or an unknown term. */
  readonly writes: ReadonlyMap<string, Term>;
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
  const writes = new Map<string, Term>();
  for (const [entity, before] of snapshots) {
    const term = new TableObserver(entity, trace, values).observe(
      before,
      await takeSnapshot(dataSource, entity),
    );
    if (term) writes.set(entity.name, term);
  }
  return { throws: ending.throws, value, writes };
}
