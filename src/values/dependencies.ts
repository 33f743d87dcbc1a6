import { expressionsOf, isNested, sourcesOf, type Step } from '../model/case';
import { demandsOf } from '../model/demands';
import type { Field } from '../model/domain';
import { collationOf, nodes, typeOf, type Expr } from '../model/expression';
import { entry, memo } from '../model/memo';
import type { Setting } from '../model/reading';
import { columnOf, conditionsOf, tableOf, type Schema, type Table } from '../model/schema';
import { semanticsOf } from '../model/semantics';
import type { FilledCase } from './unfilled';
import { PastTimes } from './past-times';

/** One of `demandsOf` a step, with the case whose inputs it reads. */
export interface CaseDemand {
  readonly demand: Step;
  readonly owner: FilledCase;
}

/**
 * Whether a database could disagree with the evaluator on this node, for values that the planner did not choose:
 * on text in a language's order, a product that overflows, or a difference that MySQL takes for unsigned.
 */
function isUnportable(node: Expr, { dialect }: Setting): boolean {
  if (node.kind === 'compare')
    return node.op !== '=' && node.op !== '!=' && (collationOf(node) ?? 'binary') !== 'binary';
  if (node.kind !== 'arithmetic') return false;
  if (node.op === '*') return node.left.kind !== 'constant' && node.right.kind !== 'constant';
  return node.op === '-' && semanticsOf(dialect).hasUnsignedDifferences && typeOf(node).kind === 'number';
}

/** What has to be checked again when a column or an input of one state changes. */
export class Dependencies {
  /** The fields inside a node that `isUnportable`. */
  readonly unportable = new Set<Field>();
  readonly pastTimes: PastTimes;
  /** A column that only checks and partial uniques read has an empty list. */
  private readonly demands = new Map<Field, CaseDemand[]>();
  private readonly demandsOfCase = new Map<FilledCase, Map<Field, CaseDemand[]>>();

  constructor(
    schema: Schema,
    private readonly setting: Setting,
    tables: readonly Table[],
    cases: readonly FilledCase[],
  ) {
    this.pastTimes = new PastTimes(setting.now);
    for (const table of tables) {
      const columns = this.scan(conditionsOf(table), (node) =>
        node.kind === 'column' ? columnOf(table, node.column) : undefined,
      );
      for (const column of columns) this.demands.set(column, []);
    }
    for (const owner of cases) {
      const byInput = entry(this.demandsOfCase, owner, () => new Map<Field, CaseDemand[]>());
      for (const demand of owner.case.steps.flatMap((step) => demandsOf(step, setting.dialect))) {
        const fields = this.scan(expressionsOf(demand), (node) => {
          if (node.kind === 'input') return owner.case.inputs.find(({ name }) => name === node.name);
          if (node.kind !== 'column') return undefined;
          const source = sourcesOf(demand).get(node.alias);
          return source && columnOf(tableOf(schema, source.table), node.column);
        });
        const own = { demand, owner };
        for (const field of fields)
          entry(owner.case.inputs.includes(field) ? byInput : this.demands, field, () => []).push(own);
      }
    }
  }

  /** Whether a demand, a check or a partial unique reads the column. */
  isRead(column: Field): boolean {
    return this.demands.has(column);
  }

  ofColumn(column: Field): readonly CaseDemand[] {
    return this.demands.get(column) ?? [];
  }

  /** Those of `ofColumn` that have a subquery or a group. */
  readonly nestedOf = memo((column: Field): readonly CaseDemand[] =>
    this.ofColumn(column).filter(({ demand }) => isNested(demand)),
  );

  /** The paths of a flow share their input fields, but each has its own values. */
  ofInput(owner: FilledCase, input: Field): readonly CaseDemand[] {
    return this.demandsOfCase.get(owner)?.get(input) ?? [];
  }

  /** Records the comparisons and the unportable fields of some expressions, and returns all their fields. */
  private scan(expressions: readonly Expr[], fieldOf: (node: Expr) => Field | undefined): Set<Field> {
    const fields = new Set<Field>();
    for (const expr of expressions) {
      for (const node of nodes(expr)) {
        const field = fieldOf(node);
        if (field) fields.add(field);
        if (node.kind === 'compare') this.pastTimes.record(node, fieldOf);
        if (!isUnportable(node, this.setting)) continue;
        for (const inner of nodes(node).flatMap((each) => fieldOf(each) ?? [])) this.unportable.add(inner);
      }
    }
    return fields;
  }
}
