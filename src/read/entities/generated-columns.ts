import { isNull, nodes, not, scaleOf, typeOf, type Expr } from '../../model/expression';
import { columnOf, type Check, type Column, type Table } from '../../model/schema';
import type { Dialect } from '../../dialects/dialect';
import { conditionIn } from './conditions';
import type { TableSource } from './sources';

/** The SQL of a generated column. */
export function generatedAs({ declared, real }: TableSource, name: string): string | undefined {
  const [own, actual] = [declared, real].map((table) => table?.columns.find((each) => each.name === name));
  return own?.generatedAs ?? actual?.generatedAs;
}

/** Whether `generatedAs` has all the characters of the column's SQL. */
export function hasExactExpression({ declared, real }: TableSource, name: string): boolean {
  const [own, actual] = [declared, real].map((table) => table?.columns.find((each) => each.name === name));
  return own?.generatedAs !== undefined || !actual?.lossy;
}

/** The database converts a value to its column's type, and we cannot follow it if that rounds. */
function isStoredAsIs(value: Expr, { domain }: Column): boolean {
  const type = typeOf(value);
  const divides = nodes(value).some((node) => node.kind === 'arithmetic' && node.op === '/');
  return type.kind === domain.kind && scaleOf(type) <= scaleOf(domain) && !divides;
}

/** The table, with what each generated column computes wherever that can be modelled. */
export function withGeneratedValues(bare: Table, source: TableSource, dialect: Dialect): Table {
  const columns = new Map(bare.columns);
  const checks: Check[] = [...bare.checks];
  const table = { ...bare, columns, checks };
  for (const column of bare.columns.values()) {
    const sql =
      column.derived && hasExactExpression(source, column.name)
        ? generatedAs(source, column.name)
        : undefined;
    // The SQL reader takes conditions, so the value is read as the operand of one.
    const test = sql === undefined ? undefined : conditionIn(`(${sql}) IS NULL`, { table, dialect, source });
    if (typeof test !== 'object' || test.kind !== 'isNull') continue;
    const { operand } = test;
    if (isStoredAsIs(operand, column)) columns.set(column.name, { ...column, derivedAs: operand });
    const mayBeNull = nodes(operand).some(
      (node) => node.kind === 'column' && columnOf(table, node.column).nullable,
    );
    if (!column.nullable && mayBeNull)
      checks.push({
        condition: not(isNull(operand)),
        text: `${column.name} IS NOT NULL`,
        place: column.place,
      });
  }
  return table;
}
