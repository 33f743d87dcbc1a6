import { expressionsOf, type Case, type Search, type Step } from '../model/case';
import { demandsOf } from '../model/demands';
import type { Field } from '../model/domain';
import { collationOf, inputsOf, nodes, typeOf, type ColumnRef, type Expr } from '../model/expression';
import { entry } from '../model/memo';
import { columnOf, tableOf, type Column, type Schema, type Table } from '../model/schema';
import { semanticsOf, type Semantics } from '../model/semantics';
import type { Cells } from './draft';
import { Past } from './past';

/** A case whose inputs are being worked on. */
export interface OpenCase {
  readonly case: Case;
  readonly inputs: Cells;
  readonly settled: boolean;
}

export interface CaseDemand<Demand extends Step = Step> {
  readonly demand: Demand;
  readonly owner: OpenCase;
}

/**
 * Whether a value that satisfies our evaluator here could still upset a database: text in a language's
 * order, a product that may overflow, or a difference that MySQL may take for unsigned.
 */
function isDelicate(node: Expr, dialect: Semantics | undefined): boolean {
  if (node.kind === 'arithmetic') {
    const isProduct = node.op === '*' && node.left.kind !== 'constant' && node.right.kind !== 'constant';
    return (
      isProduct ||
      (node.op === '-' && semanticsOf(dialect).hasUnsignedDifferences && typeOf(node).kind === 'number')
    );
  }
  if (node.kind !== 'compare' || node.op === '=' || node.op === '!=') return false;
  return (collationOf(node) ?? 'binary') !== 'binary';
}

/** Which demands, checks and partial uniques read each column and input. */
export class FieldUsage {
  /** Fields whose solved values must not be exchanged for others: see `isDelicate`. */
  readonly delicate = new Set<Field>();
  readonly past = new Past();
  private readonly columns = new Map<Column, CaseDemand<Search>[]>();
  private readonly inputs = new Map<OpenCase, Map<string, CaseDemand[]>>();

  constructor(
    private readonly schema: Schema,
    private readonly dialect: Semantics | undefined,
    tables: readonly Table[],
    cases: readonly OpenCase[],
  ) {
    for (const table of tables) this.addTable(table);
    for (const owner of cases) {
      for (const step of owner.case.steps) {
        for (const demand of demandsOf(step, dialect)) this.addDemand(demand, owner);
      }
    }
  }

  isRead(column: Column): boolean {
    return this.columns.has(column);
  }

  ofColumn(column: Column): readonly CaseDemand<Search>[] {
    return this.columns.get(column) ?? [];
  }

  ofInput(owner: OpenCase, name: string): readonly CaseDemand[] {
    return this.inputs.get(owner)?.get(name) ?? [];
  }

  private addTable(table: Table): void {
    const conditions = [
      ...table.checks.map(({ condition }) => condition),
      ...table.uniques.flatMap(({ where }) => where ?? []),
    ];
    const resolve = ({ column }: ColumnRef): Column => columnOf(table, column);
    for (const column of this.scan(conditions, resolve, [])) entry(this.columns, column, () => []);
  }

  private addDemand(demand: Step, owner: OpenCase): void {
    const expressions = expressionsOf(demand);
    const reader = { demand, owner };
    const sources = demand.kind === 'search' ? demand.query.from : [];
    const resolve = ({ alias, column }: ColumnRef): Column =>
      columnOf(
        tableOf(this.schema, sources.find((source) => source.alias === alias)?.table ?? alias),
        column,
      );
    for (const column of this.scan(expressions, resolve, owner.case.inputs)) {
      entry(this.columns, column, () => []).push(reader as CaseDemand<Search>);
    }
    const byInput = entry(this.inputs, owner, () => new Map<string, CaseDemand[]>());
    for (const name of new Set(expressions.flatMap((expr) => [...inputsOf(expr)]))) {
      entry(byInput, name, () => []).push(reader);
    }
  }

  /** Notes the comparisons and the delicate fields of some expressions, and returns all their columns. */
  private scan(
    expressions: readonly Expr[],
    resolve: (reference: ColumnRef) => Column,
    inputs: readonly Field[],
  ): Set<Column> {
    const all = expressions.flatMap((expr) => nodes(expr));
    const fieldOf = (node: Expr): Field | undefined => {
      if (node.kind === 'column') return resolve(node);
      return node.kind === 'input' ? inputs.find(({ name }) => name === node.name) : undefined;
    };
    for (const node of all) if (node.kind === 'compare') this.past.note([node.left, node.right], fieldOf);
    for (const node of all.filter((each) => isDelicate(each, this.dialect)).flatMap((each) => nodes(each))) {
      const field = fieldOf(node);
      if (field) this.delicate.add(field);
    }
    return new Set(all.flatMap((node) => (node.kind === 'column' ? [resolve(node)] : [])));
  }
}
