import type { QueryRunner } from 'typeorm';
import { dialectOf } from '../dialects';
import type { Catalog, StoredTable, Trigger } from '../dialects/catalog';
import { entry, memo } from '../model/memo';
import { rejection } from './disagreement';
import { reachOfTrigger, type Reach } from './reach';

/** A trigger that writing to its table may fire. */
export interface TableTrigger extends Trigger {
  readonly table: StoredTable;
  readonly reach: Reach;
  /** False if it only stands for whatever triggers the table has, since the role may not list them. */
  readonly listed: boolean;
}

const triggersByTable = memo((_catalog: Catalog) => new Map<StoredTable, TableTrigger[]>());

export function triggersOn(catalog: Catalog, tables: Iterable<StoredTable>): TableTrigger[] {
  const describe = (table: StoredTable): TableTrigger[] =>
    (table.triggers ?? [undefined]).map((trigger) => ({
      ...(trigger ?? { name: '', body: undefined }),
      table,
      reach: reachOfTrigger(catalog, table, trigger),
      listed: trigger !== undefined,
    }));
  return [...new Set(tables)].flatMap((table) =>
    entry(triggersByTable(catalog), table, () => describe(table)),
  );
}

export function writesRows({ reach }: TableTrigger): boolean {
  return reach.opaque || reach.tables.size > 0 || reach.irreversible !== undefined;
}

export async function fireDeferred(
  runner: QueryRunner,
  fail = rejection('the state, in a deferred constraint or trigger'),
): Promise<void> {
  const { fireDeferred: statement } = dialectOf(runner).storage;
  if (statement) await runner.query(statement).catch(fail);
}

/** Call behind a savepoint: if the work fails, only the rollback turns the triggers on again. */
export async function withTriggersOff<Result>(
  runner: QueryRunner,
  triggers: readonly TableTrigger[],
  work: () => Promise<Result>,
): Promise<Result> {
  const toggles = triggers.flatMap(({ toggle }) => toggle ?? []);
  const turn = async (how: 'off' | 'on'): Promise<void> => {
    // PostgreSQL alters no table that has deferred checks waiting.
    if (toggles.length > 0) await fireDeferred(runner);
    for (const toggle of toggles) await runner.query(toggle[how]);
  };
  await turn('off');
  const result = await work();
  await turn('on');
  return result;
}
