import { plannedGroupFault } from '../../model/planned-group';
import { memo } from '../../model/memo';
import type { Group } from '../../model/plan';
import type { PlainRow } from '../../model/schema';
import type { Suite } from '../../read/suite';
import type { Rejection } from '../rejection';

/** What was changed in a group so that the database takes its rows. */
export interface Repaired {
  /** The group before, with its times resolved. */
  readonly planned: Group;
  /** By table and position. */
  readonly cells: ReadonlyMap<string, ReadonlyMap<number, PlainRow>>;
  /** By case. */
  readonly inputs: ReadonlyMap<string, PlainRow>;
  /** The cases that were given up, since they need rows that a rule forbids. */
  readonly lost: ReadonlyMap<string, Rejection>;
}

/** By group. It spares later loads the search, which commit mode would otherwise repeat for each test. */
export const repairsOf = memo((_suite: Suite) => new Map<number, Repaired>());

export function withRepairs(group: Group, { cells, inputs }: Pick<Repaired, 'cells' | 'inputs'>): Group {
  const tables = Object.entries(group.rows).map(
    ([table, rows]) =>
      [table, rows.map((row, index) => ({ ...row, ...cells.get(table)?.get(index) }))] as const,
  );
  return {
    ...group,
    rows: Object.fromEntries(tables),
    cases: group.cases.map((each) => ({ ...each, inputs: { ...each.inputs, ...inputs.get(each.name) } })),
  };
}

/** Whether the changed cells had the same values in this group, which may be another plan's. */
function isSamePlan({ rows }: Group, { planned, cells }: Repaired, { model }: Suite): boolean {
  return [...cells].every(([table, changed]) =>
    [...changed].every(([index, row]) =>
      Object.keys(row).every((column) => {
        const kind = model.schema.get(table)?.columns.get(column)?.domain.kind;
        const [now, then] = [rows, planned.rows].map((each) =>
          JSON.stringify(each[table]?.[index]?.[column]),
        );
        // A relative time is resolved anew for each load.
        return now === then || kind === 'date' || kind === 'timestamp';
      }),
    ),
  );
}

/** The group as its last repair left it, if its cases still hold then. Otherwise the group as it is. */
export function recallRepair(suite: Suite, group: Group, now: bigint, mayLoseCases: boolean): Group {
  const known = repairsOf(suite).get(group.id);
  if (!known || !isSamePlan(group, known, suite)) return group;
  const repaired = withRepairs(group, known);
  const cases = repaired.cases.filter(({ name }) => !mayLoseCases || !known.lost.has(name));
  return plannedGroupFault({ ...repaired, cases }, suite.model, now) === undefined ? repaired : group;
}
