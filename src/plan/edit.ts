import { analyze } from '../analyze/analyze';
import { type Case, type Model } from '../model/case';
import { groupFault } from '../model/evaluate/group';
import type { Group, PlainRows, Plan } from '../model/plan';
import { withAncestors } from '../model/schema';
import { byName } from './finish';
import { tablesOf } from './goals';

/** Solves some of the cases, changing only these tables of the previous plan. */
export type SolveWithin = (
  cases: readonly Case[],
  previous: Plan,
  tables: ReadonlySet<string>,
) => Promise<Plan>;

function pick(rows: PlainRows, keeps: (table: string) => boolean): [string, PlainRows[string]][] {
  return Object.entries(rows).filter(([table]) => keeps(table));
}

function merge(
  old: readonly Group[],
  part: Plan,
  redone: ReadonlySet<string>,
  tables: ReadonlySet<string>,
): Group[] {
  const ids = new Set([...old, ...part.groups].map(({ id }) => id));
  const groups = [...ids].map((id): Group => {
    const [before, after] = [old, part.groups].map((each) => each.find((group) => group.id === id));
    const isNew = (table: string): boolean => !before || (!!after && tables.has(table));
    const rows = [...pick(before?.rows ?? {}, (table) => !isNew(table)), ...pick(after?.rows ?? {}, isNew)];
    const others = before?.cases.filter(({ name }) => !redone.has(name)) ?? [];
    return {
      id,
      rows: Object.fromEntries(rows.sort(([a], [b]) => byName({ name: a }, { name: b }))),
      cases: [...others, ...(after?.cases ?? [])].sort(byName),
    };
  });
  return groups.filter(({ cases }) => cases.length > 0);
}

/**
 * The previous plan with some cases edited or added. Only the cases that share tables with them are looked
 * at. Undefined if that is not enough, as when the lower bound rested on one of them.
 */
export async function solveEdit(
  model: Model,
  previous: Plan,
  edited: ReadonlySet<string>,
  now: bigint,
  solveWithin: SolveWithin,
): Promise<Plan | undefined> {
  const { schema } = model;
  const { basis } = previous;
  if (!basis || edited.size === 0 || basis.conflictClique.some((name) => edited.has(name))) return undefined;
  const tablesIn = (cases: readonly Case[]): string[] => tablesOf(cases.flatMap(({ steps }) => steps));
  const changed = model.cases.filter(({ name }) => edited.has(name));
  const tables = withAncestors(tablesIn(changed), schema);
  // Cases that read the clock decide which times are stored as relative, in any table.
  const neighbours = model.cases.filter(
    (each) =>
      basis.rows.has(each.name) &&
      !edited.has(each.name) &&
      (tablesOf(each.steps).some((table) => tables.has(table)) || analyze(each).clocks.length > 0),
  );
  if (neighbours.length === 0) return undefined;

  const cases = [...changed, ...neighbours];
  const children = [...schema.values()].filter(({ foreignKeys }) =>
    foreignKeys.some((key) => tables.has(key.table)),
  );
  const seen = withAncestors([...tablesIn(cases), ...children.map(({ name }) => name)], schema);
  const view = previous.groups.map((group) => ({
    ...group,
    rows: Object.fromEntries(pick(group.rows, (table) => seen.has(table))),
  }));
  const part = await solveWithin(cases, { ...previous, groups: view }, tables);

  const redone = new Set(cases.map(({ name }) => name));
  const groups = merge(previous.groups, part, redone, tables);
  const lost = part.unsolved.some(({ name }) => !edited.has(name));
  if (lost || groups.some((group) => groupFault(group, model, now) !== undefined)) return undefined;
  const rows = new Map([
    ...[...basis.rows].filter(([name]) => !edited.has(name)),
    ...(part.basis?.rows ?? []),
  ]);
  return {
    groups,
    unsolved: [...previous.unsolved.filter(({ name }) => !redone.has(name)), ...part.unsolved].sort(byName),
    lowerBound: previous.lowerBound,
    perCaseRows: [...rows.values()].reduce((sum, each) => sum + each, 0),
    cutShort: part.cutShort,
    basis: { conflictClique: basis.conflictClique, rows },
  };
}
