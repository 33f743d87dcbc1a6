import type { Plain } from '../../model/domain';
import { groupFault } from '../../model/evaluate/group';
import { memo } from '../../model/memo';
import type { Group, PlainRows } from '../../model/plan';
import type { Suite } from '../../read/suite';

/** A cell that was changed for the database's sake. */
interface ChangedCell {
  readonly table: string;
  readonly index: number;
  readonly column: string;
  readonly planned: Plain | undefined;
  readonly accepted: Plain;
}

/** By group. It spares later loads the search, which commit mode would otherwise repeat for each test. */
const repairs = memo((_suite: Suite) => new Map<number, ChangedCell[]>());

export function rememberRepair(suite: Suite, { id, rows }: Group, repaired: PlainRows): void {
  const cells = Object.entries(repaired).flatMap(([table, changed]) =>
    changed.flatMap((row, index) =>
      Object.entries(row)
        .map(([column, accepted]) => ({
          table,
          index,
          column,
          accepted,
          planned: rows[table]?.[index]?.[column],
        }))
        .filter(({ planned, accepted }) => planned !== accepted),
    ),
  );
  repairs(suite).set(id, cells);
}

/** The group with the cells that its last repair changed, if its cases still hold with them. Otherwise as it is. */
export function recallRepair(suite: Suite, group: Group, now: bigint): Group {
  const cells = repairs(suite).get(group.id);
  if (!cells) return group;
  const rows = Object.fromEntries(Object.entries(group.rows).map(([table, own]) => [table, [...own]]));
  for (const { table, index, column, planned, accepted } of cells) {
    const [own, kind] = [rows[table], suite.model.schema.get(table)?.columns.get(column)?.domain.kind];
    // A relative time is resolved anew for each load. Any other difference means that this is another plan's group.
    const isTime = kind === 'date' || kind === 'timestamp';
    if (!own?.[index] || (!isTime && JSON.stringify(own[index][column]) !== JSON.stringify(planned)))
      return group;
    own[index] = { ...own[index], [column]: accepted };
  }
  const repaired = { ...group, rows };
  return groupFault(repaired, suite.model, now) === undefined ? repaired : group;
}
