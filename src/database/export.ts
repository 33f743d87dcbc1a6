import type { QueryRunner } from 'typeorm';
import { syntaxOf } from '../dialects';
import type { Group, PlainRows } from '../model/plan';
import { InputError } from '../model/problem';
import type { Suite } from '../read/suite';
import { isFailedQuery } from '../typeorm/queries';
import { removalsOf } from './clear';
import { clockFor, resolveGroup } from './clock';
import { writeAccepted } from './load';
import { mappingOf, type SchemaMapping } from './mapping';
import { refreshStatements } from './materialized-views';
import { Rejection } from './rejection';
import { replaceRows, requireReversible, type Filling } from './replace';
import { tableRowsOf } from './table-rows';
import { rolledBack } from './transaction';
import { triggersOn } from './triggers';
import { insertContents, stateStatements } from './write';

export interface Exported {
  readonly group: Group;
  /** A warning that the database could not be asked whether it takes the rows. */
  readonly untried?: string;
}

/** Whether the rows come under a rule that only the database can judge. */
function needsTrial(
  { rows }: Group,
  { model, entities }: Suite,
  { scope: { catalog } }: SchemaMapping,
): boolean {
  return Object.keys(rows).some((name) => {
    const [table, stored] = [model.schema.get(name), catalog.find(entities.tables.get(name)?.path ?? name)];
    const mayRaise = stored && triggersOn(catalog, [stored]).some(({ reach }) => reach.raises);
    return (
      stored &&
      (mayRaise || Boolean(table?.hasUnmodelledRules ?? table?.assumed ?? stored.partitioning?.bounds))
    );
  });
}

/** Whether the trial failed for another reason than the rows' values, as it does for a role that may only read. */
function isObstacle(error: unknown): error is Error {
  if (error instanceof Rejection) return !error.failure.rule?.columns.length;
  return error instanceof InputError || isFailedQuery(error);
}

async function tried(runner: QueryRunner, suite: Suite, group: Group): Promise<Group> {
  const mapping = await mappingOf(runner, suite);
  if (!needsTrial(group, suite, mapping)) return group;
  const now = await clockFor(runner);
  // Sequences are left where they are, since a rollback may not move them back.
  const write = (rows: PlainRows): Promise<unknown> =>
    insertContents(runner, suite, tableRowsOf(rows, mapping), {});
  const filling: Filling<Group> = {
    tables: tableRowsOf(group.rows, mapping).map(({ target }) => target.stored),
    write: () => writeAccepted(runner, suite, { group, now }, {}, write),
  };
  const removals = await removalsOf(runner, mapping.scope);
  requireReversible(mapping.scope, removals, filling);
  return replaceRows(runner, mapping.scope, removals, filling);
}

/**
 * The group with the values that `seed` would write; its times may still be relative. If a rule that is not modelled
 * could reject its rows, they are tried in a transaction that is rolled back. Throws `Disagreement` if no values get
 * past such a rule.
 */
export async function exportGroup(suite: Suite, group: Group): Promise<Exported> {
  try {
    return { group: await rolledBack(suite.dataSource, (runner) => tried(runner, suite, group)) };
  } catch (error) {
    if (!isObstacle(error)) throw error;
    return {
      group,
      untried: `The database may reject these rows, which could not be tried on it. ${error.message}`,
    };
  }
}

/** One transaction that puts the group's state into empty tables, and the group as it writes it. */
export async function exportSql(suite: Suite, planned: Group): Promise<Exported & { readonly sql: string }> {
  const { group: accepted, untried } = await exportGroup(suite, planned);
  return rolledBack(suite.dataSource, async (runner) => {
    const group = await resolveGroup(runner, suite, accepted);
    const script = [
      syntaxOf(runner).scriptEncoding ?? [],
      'BEGIN',
      await stateStatements(runner, suite, group.rows),
      refreshStatements((await mappingOf(runner, suite)).scope),
      'COMMIT',
    ];
    return {
      sql: script
        .flat()
        .map((statement) => `${statement};`)
        .join('\n'),
      group,
      untried,
    };
  });
}
