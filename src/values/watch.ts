import type { Search } from '../model/case';
import { isTrue, type Scope } from '../model/evaluate/expression';
import { aliasesOf, and, conjuncts, nodes, type Expr } from '../model/expression';
import { modesFor } from '../model/mode';
import type { Source } from '../model/query';
import { isAmbiguous, type Setting } from '../model/reading';
import type { Row } from '../model/state';
import type { CaseDemand } from './field-usage';

/**
 * How a search depends on one column of one of its sources. Most changes to a cell can be seen to leave the
 * search alone by looking at that row only, which is far quicker than running it.
 */
export class Watch {
  /** Inputs that the search wants equal to the column. */
  readonly ties: readonly string[];
  /** Conditions on the row's other columns, without which it is in no hit. */
  private readonly gate: Expr;
  /** Conditions that read the column. */
  private readonly tests: readonly Expr[];
  /** Whether any of `tests` reads another row too. */
  private readonly joins: boolean;
  private readonly alias: string;
  private readonly rows = new Map<string, Row>();
  private readonly scopes: readonly Scope[];

  constructor(
    readonly reader: CaseDemand<Search>,
    { alias, on, join }: Source,
    column: string,
    { now, dialect }: Setting,
  ) {
    const { from, where } = reader.demand.query;
    const isColumn = (node: Expr): boolean =>
      node.kind === 'column' && node.alias === alias && node.column === column;
    const reads = (expr: Expr): boolean => nodes(expr).some(isColumn);
    const isLocal = (expr: Expr): boolean => [...aliasesOf(expr)].every((each) => each === alias);
    const required = (join === 'inner' ? [on, where] : [on]).flatMap(conjuncts);

    this.alias = alias;
    this.gate = and(required.filter((expr) => isLocal(expr) && !reads(expr)));
    this.tests = [...from.map((source) => source.on), where].flatMap(conjuncts).filter(reads);
    this.joins = !this.tests.every(isLocal);
    this.ties = this.tests
      .flatMap((test) => nodes(test))
      .flatMap((node) => (node.kind === 'compare' && node.op === '=' ? [[node.left, node.right]] : []))
      .flatMap((sides) => (sides.some(isColumn) ? sides : []))
      .flatMap((side) => (side.kind === 'input' ? [side.name] : []));
    const modes = modesFor([this.gate, ...this.tests].some(isAmbiguous));
    this.scopes = modes.map((mode) => ({
      rows: this.rows,
      inputs: reader.owner.inputs,
      reading: { now, dialect, mode },
    }));
  }

  /** Whether the row's cell can matter to the search at all. */
  concerns(row: Row): boolean {
    this.rows.set(this.alias, row);
    return this.scopes.some((scope) => isTrue(this.gate, scope));
  }

  /** While this stays the same, so do the search's hits. Undefined if the row alone cannot tell. */
  outcome(row: Row): string | undefined {
    if (this.joins) return undefined;
    this.rows.set(this.alias, row);
    let outcome = '';
    for (const scope of this.scopes) {
      for (const test of this.tests) outcome += isTrue(test, scope) ? 'y' : 'n';
    }
    return outcome;
  }
}
