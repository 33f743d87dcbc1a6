import type { ProblemContext } from '../minizinc/state-problem';
import type { Model } from '../model/case';
import type { Field, Plain, Value } from '../model/domain';
import { caseFault } from '../model/evaluate/steps';
import type { Group } from '../model/plan';
import { tableOf, type Column } from '../model/schema';
import { emptyState, isExisting, type Row } from '../model/state';
import type { Values } from '../values/values';
import { ClockBound } from './clock-bound';
import type { PartialGroup } from './placement';

export function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : Number(a.name > b.name);
}

/** Fills in the values that the planner left open, and writes the group as a plan holds it. */
export function finish(
  partial: PartialGroup & { id: number },
  settled: ReadonlySet<Row>,
  model: Model,
  values: Values,
  context: ProblemContext,
  isOutOfTime: () => boolean,
): Group {
  const { schema, setting } = context;
  const placed = partial.cases.toSorted((a, b) => byName(a.case, b.case));
  const clock = new ClockBound(
    placed.map((each) => each.case),
    [...partial.state.keys()],
    context,
  );
  const kept = placed.filter((each) => each.settled);
  const given = [...emptyState(schema)].flatMap(([name, rows]) => (tableOf(schema, name).kept ? [] : rows));
  const fixedInputs = kept.flatMap((each) => each.case.inputs);
  const { state, cases } = values.complete(
    {
      state: partial.state,
      cases: placed,
      settled: new Set([...settled, ...given, ...kept.map(({ inputs }) => inputs)]),
    },
    model,
    setting,
    new Set([...clock.fields.keys(), ...fixedInputs]),
    isOutOfTime,
  );

  const spell = (
    fields: Iterable<Field>,
    row: ReadonlyMap<string, Value>,
    keepsNull: (field: Column) => boolean,
  ): Record<string, Plain> =>
    Object.fromEntries(
      [...fields].flatMap((field) => {
        const value = row.get(field.name);
        return value === undefined || (value === null && !keepsNull(field))
          ? []
          : [[field.name, clock.plain(field, value)]];
      }),
    );
  const tables = [...state]
    .map(([name, rows]) => ({
      name,
      rows: rows.filter((row) => !isExisting(row)),
      table: tableOf(schema, name),
    }))
    .filter(({ rows }) => rows.length > 0)
    .sort(byName)
    .map(({ name, rows, table }) => [
      name,
      rows.map((row) => spell(table.columns.values(), row, (column) => column.default !== undefined)),
    ]);
  return {
    id: partial.id,
    rows: Object.fromEntries(tables) as Group['rows'],
    cases: cases.map((each, at) => {
      const before = placed[at];
      const keeps = before?.settled && caseFault(each.case, state, before.inputs, setting) === undefined;
      return {
        name: each.case.name,
        inputs: spell(each.case.inputs, keeps ? before.inputs : each.inputs, () => true),
      };
    }),
  };
}
