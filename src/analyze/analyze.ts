import type { Case, Step } from '../model/case';
import {
  children,
  compare,
  isSubquery,
  queriesOf,
  type Compare,
  type Expr,
  type Like,
  type Now,
} from '../model/expression';
import { entry, memo } from '../model/memo';
import { clausesOf, type Query } from '../model/query';
import { holdsValue } from '../model/demands';

/** A column of a table, whatever alias it is read by, or an input. */
export type FieldId =
  | { readonly kind: 'column'; readonly table: string; readonly column: string }
  | { readonly kind: 'input'; readonly name: string };

export interface Analysis {
  /** Every table whose rows matter, with the columns that are read of it. */
  readonly tables: ReadonlyMap<string, ReadonlySet<string>>;
  readonly inputs: ReadonlySet<string>;
  /** Each mention of a column or an input. */
  readonly fields: readonly FieldId[];
  readonly clocks: readonly Now[];
  /** Each comparison and LIKE, with the fields that are read on either side of it. */
  readonly comparisons: readonly { readonly atom: Compare | Like; readonly fields: readonly FieldId[] }[];
}

/** The table that each alias in scope stands for. */
type Aliases = ReadonlyMap<string, string>;

class Analyzer implements Analysis {
  readonly tables = new Map<string, Set<string>>();
  readonly inputs = new Set<string>();
  readonly fields: FieldId[] = [];
  readonly clocks: Now[] = [];
  readonly comparisons: Analysis['comparisons'][number][] = [];

  addQuery(query: Query): Aliases {
    const aliases = this.enter([query]);
    for (const clause of clausesOf(query)) this.addExpr(clause, aliases);
    return aliases;
  }

  addStep(step: Step): void {
    switch (step.kind) {
      case 'guard':
        return void this.addExpr(step.condition);
      case 'search': {
        const aliases = this.addQuery(step.query);
        this.addExpr(step.count.value);
        for (const { input, column } of step.captures ?? [])
          this.addExpr(compare(column, '=', { kind: 'input', name: input, type: column.type }), aliases);
        for (const { column, value } of step.set ?? []) this.addExpr(holdsValue(column, value), aliases);
      }
    }
  }

  /** Returns the fields that the expression reads. */
  addExpr(expr: Expr, aliases?: Aliases): FieldId[] {
    const inside = isSubquery(expr) ? this.enter(queriesOf(expr), aliases) : aliases;
    const fields: FieldId[] = [];
    for (const child of children(expr)) for (const field of this.addExpr(child, inside)) fields.push(field);
    switch (expr.kind) {
      case 'column': {
        const table = aliases?.get(expr.alias) ?? expr.alias;
        this.columnsOf(table).add(expr.column);
        return this.mention({ kind: 'column', table, column: expr.column });
      }
      case 'input':
        this.inputs.add(expr.name);
        return this.mention({ kind: 'input', name: expr.name });
      case 'now':
        this.clocks.push(expr);
        return fields;
      case 'compare':
      case 'like':
        this.comparisons.push({ atom: expr, fields });
        return fields;
      case 'constant':
      case 'arithmetic':
      case 'not':
      case 'isNull':
      case 'and':
      case 'or':
      case 'call':
      case 'case':
      case 'exists':
      case 'aggregate':
        return fields;
    }
  }

  private enter(queries: readonly Query[], outer?: Aliases): Aliases {
    const sources = queries.flatMap(({ from }) => from);
    for (const { table } of sources) this.columnsOf(table);
    return new Map([...(outer ?? []), ...sources.map(({ alias, table }) => [alias, table] as const)]);
  }

  private mention(field: FieldId): FieldId[] {
    this.fields.push(field);
    return [field];
  }

  private columnsOf(table: string): Set<string> {
    return entry(this.tables, table, () => new Set());
  }
}

/**
 * What a case, a step, a query or an expression reads, in the order of first mention. A capture counts as an equality.
 * In an expression that stands alone, as a check does, an alias is taken for the name of its table.
 */
export const analyze: (subject: Pick<Case, 'steps'> | Step | Query | Expr) => Analysis = memo((subject) => {
  const analyzer = new Analyzer();
  if ('steps' in subject) for (const step of subject.steps) analyzer.addStep(step);
  else if ('from' in subject) analyzer.addQuery(subject);
  else if ('text' in subject) analyzer.addStep(subject);
  else analyzer.addExpr(subject);
  return analyzer;
});

export function readsColumn(analysis: Analysis, table: string, column: string): boolean {
  return analysis.tables.get(table)?.has(column) === true;
}
