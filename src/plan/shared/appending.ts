import { mapExpressions, searchesOf } from '../../model/case';
import { isTrue } from '../../model/evaluate/expression';
import { and, compare, rewrite, type Expr } from '../../model/expression';
import { keysOf, columnOf, tableOf } from '../../model/schema';
import { rowsOf, type Inputs, type Row, type State } from '../../model/state';
import { onlyGains } from '../counts';
import { fixedValues } from '../facts/extract';
import type { Facts } from '../facts/facts';
import type { Goal, GoalPart } from '../goals';

/** The part with these inputs written in. Against rows that stay, it then folds to a rule for the new ones. */
export function withInputs(part: GoalPart, inputs: Inputs): GoalPart {
  if (part.inputs.length === 0) return part;
  const fill = (expr: Expr): Expr =>
    rewrite(expr, (node) =>
      node.kind === 'input'
        ? { kind: 'constant', type: node.type, value: inputs.get(node.name) ?? null }
        : node,
    );
  const steps = part.steps.map((step) => mapExpressions(step, fill));
  return { ...part, inputs: [], steps: steps.filter(({ kind }) => kind === 'search') };
}

/** Whether new rows in these tables could make the part fail. */
export function fearsRowsIn(part: GoalPart, tables: ReadonlySet<string>): boolean {
  return searchesOf(part.steps).some(
    (search) => !onlyGains(search) && search.query.from.some(({ table }) => tables.has(table)),
  );
}

/** The rows that hold a key which one of the goals names for a row of its own. */
export function rowsInTheWay(goals: readonly Goal[], state: State, facts: Facts): Set<Row> {
  const { schema, setting } = facts.context;
  const needs = goals.flatMap(facts.of).filter((fact) => fact.kind === 'need');
  return new Set(
    [...new Set(needs)].flatMap(({ table: name, conditions }) => {
      const table = tableOf(schema, name);
      const fixed = fixedValues(conditions);
      const named = keysOf(table).filter(({ columns }) => columns.every((column) => fixed.has(column)));
      const tests = named.map(({ columns }) =>
        and(
          [...fixed].flatMap(([column, value]) =>
            columns.includes(column)
              ? [
                  compare(
                    { kind: 'column', alias: name, column, type: columnOf(table, column).domain },
                    '=',
                    value,
                  ),
                ]
              : [],
          ),
        ),
      );
      const reading = { ...setting, mode: 'strict' } as const;
      return (table.kept ? [] : tests).flatMap((test) =>
        rowsOf(state, name).filter((row) =>
          isTrue(test, { rows: new Map([[name, row]]), inputs: new Map(), reading }),
        ),
      );
    }),
  );
}
