import { indexOn } from '../../model/evaluate/hits';
import { columnOf, tableOf, type ForeignKey, type Schema, type Table } from '../../model/schema';
import { rowsOf, type Row } from '../../model/state';
import { changeKey, type Constraint, type PartialState, type Tuple } from './partial-state';
import { narrow } from './repairs';
import { cellOf, valueOf } from './variables';

/** The parents to try for a row before a new one is made. */
const MOST_PARENTS = 8;

/** The length of the chain of foreign keys that a column's value passes along. */
export function ancestorsOf(
  table: Table,
  column: string,
  schema: Schema,
  seen: readonly Table[] = [],
): number {
  const key = table.foreignKeys.find(({ columns }) => columns.includes(column));
  const referenced = key?.references[key.columns.indexOf(column)];
  if (!key || referenced === undefined || seen.includes(table)) return 0;
  return 1 + ancestorsOf(tableOf(schema, key.table), referenced, schema, [...seen, table]);
}

/** A row's foreign key, as a constraint. `addParent` adds a row to the referenced table, if that is allowed. */
export function reference(
  key: ForeignKey,
  table: Table,
  row: Tuple,
  state: PartialState,
  addParent: () => Row | undefined,
): Constraint {
  const pairs = key.columns.map((column, at) => ({ column, referenced: key.references[at] ?? column }));
  const isSelfReference = key.table === table.name;

  /** A self-reference points to an earlier row, which rules out cycles. A required one may point to its own row. */
  const isAllowed = (parent: Row): boolean => {
    if (!isSelfReference) return true;
    if (parent === row.values)
      return !key.acyclic && pairs.every(({ column }) => !columnOf(table, column).nullable);
    const rows = rowsOf(state.rows, table.name);
    return rows.indexOf(parent) < rows.indexOf(row.values);
  };

  /** Gives each column the parent's value if it can take that, and otherwise gives the parent the column's. */
  const pointTo = (parent: Row): boolean =>
    pairs.every(({ column, referenced }) => {
      const own = cellOf(row, column).variable;
      const theirs = state.tuples.get(parent)?.cells.get(referenced)?.variable;
      const wanted = parent.get(referenced) ?? null;
      if (state.valuesLeft(own).has(wanted))
        return narrow(state, own, state.valuesLeft(own).narrowTo(wanted));
      return !!theirs && narrow(state, theirs, state.valuesLeft(theirs).narrowTo(valueOf(own)));
    });

  const fitsAsItIs = (parent: Row): boolean =>
    pairs.every(({ column, referenced }) =>
      state
        .valuesLeft(cellOf(row, column).variable)
        .withoutNull()
        .has(parent.get(referenced) ?? null),
    );

  return {
    watches: key.references.map((column) => changeKey(key.table, column)),
    holds() {
      const values = pairs.map(({ column }) => row.values.get(column) ?? null);
      if (values.includes(null)) return true;
      const candidates =
        indexOn(rowsOf(state.rows, key.table), key.references[0] ?? '').get(values[0] ?? null) ?? [];
      return candidates.some(
        (parent) =>
          pairs.every(({ referenced }, at) => parent.get(referenced) === values[at]) && isAllowed(parent),
      );
    },
    *repairs() {
      for (const { column } of pairs) {
        const { variable } = cellOf(row, column);
        if (state.valuesLeft(variable).hasNull)
          yield () => narrow(state, variable, variable.set.narrowTo(null));
      }
      const parents = rowsOf(state.rows, key.table);
      let left = MOST_PARENTS;
      for (const isNext of [fitsAsItIs, (parent: Row) => state.tuples.has(parent) && !fitsAsItIs(parent)]) {
        for (const parent of parents) {
          if (left === 0) break;
          if (!isNext(parent) || !isAllowed(parent)) continue;
          left--;
          yield () => pointTo(parent);
        }
      }
      if (!isSelfReference)
        yield () => {
          const parent = addParent();
          return !!parent && pointTo(parent);
        };
    },
  };
}
