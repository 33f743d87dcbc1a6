import type { Search } from '../model/case';
import { isTrue, type Scope } from '../model/evaluate/expression';
import { hasTwoReadings } from '../model/evaluate/steps';
import { conjuncts, nodes, type Expr } from '../model/expression';
import { modesFor } from '../model/mode';
import type { Source } from '../model/query';
import type { Setting } from '../model/reading';
import { equalitiesIn, referencesIn } from '../model/references';
import type { Row } from '../model/state';
import type { CaseDemand } from './dependencies';

/**
 * The conditions that a search puts on the rows of one source alone, seen from one column. Most changes to a cell
 * can be judged by these on its row, which is far quicker than running the search.
 */
export class RowFilter {
  /** The conditions that do not read the column. */
  private readonly onOthers: Expr[] = [];
  private readonly onColumn: Expr[] = [];
  /** The search's remaining conditions that read the column, such as those that join it to another source. */
  private readonly outside: Expr[] = [];
  private readonly rows = new Map<string, Row>();
  private readonly scopes: readonly Scope[];

  constructor(
    readonly dependent: CaseDemand,
    private readonly search: Search,
    private readonly source: Source,
    private readonly column: string,
    { now, dialect }: Setting,
  ) {
    const { query } = search;
    // WHERE is no filter of a left join: a row that fails it still keeps the join from giving its row of NULLs.
    const clauses = [
      ...query.from.map((each) => ({ clause: each.on, filters: each === source })),
      { clause: query.where, filters: source.join === 'inner' },
    ];
    for (const { clause, filters } of clauses) {
      for (const test of conjuncts(clause)) {
        const reads = referencesIn(test).some((node) => this.isColumn(node));
        if (
          filters &&
          referencesIn(test).every((node) => node.kind === 'input' || node.alias === source.alias)
        )
          (reads ? this.onColumn : this.onOthers).push(test);
        else if (reads) this.outside.push(test);
      }
    }
    this.scopes = modesFor(hasTwoReadings(search)).map((mode) => ({
      rows: this.rows,
      inputs: dependent.owner.inputs,
      reading: { now, dialect, mode },
    }));
  }

  /** Whether the row fails the filter whatever the column holds. */
  excludes(row: Row): boolean {
    this.rows.set(this.source.alias, row);
    return this.scopes.every((scope) => this.onOthers.some((test) => !isTrue(test, scope)));
  }

  /** Whether the row passes the filter, in each mode. */
  passes(row: Row): boolean[] {
    this.rows.set(this.source.alias, row);
    return this.scopes.map((scope) => {
      const isMet = (test: Expr): boolean => isTrue(test, scope);
      return this.onColumn.every(isMet) && this.onOthers.every(isMet);
    });
  }

  /** Whether a search that held still holds, given `passes` before and after a change. Undefined if it must be run. */
  stillHolds(before: readonly boolean[], after: readonly boolean[]): boolean | undefined {
    if (this.outside.length > 0) return before.includes(true) || after.includes(true) ? undefined : true;
    if (before.every((passed, at) => passed === after[at])) return true;
    const { count, query } = this.search;
    if (count.op === '=' && query.from.length === 1) return false;
    // One more row in an inner join takes no hit away.
    const onlyGains = this.source.join === 'inner' && before.every((passed, at) => !passed || after[at]);
    return onlyGains && (count.op === '>=' || count.op === '>') ? true : undefined;
  }

  /** The names of the inputs that the search compares with the column by `=`. */
  equalInputs(): string[] {
    return equalitiesIn([...this.onColumn, ...this.outside].flatMap((test) => nodes(test))).flatMap(
      ({ column, value }) => (this.isColumn(column) && value.kind === 'input' ? value.name : []),
    );
  }

  private isColumn(node: Expr): boolean {
    return node.kind === 'column' && node.alias === this.source.alias && node.column === this.column;
  }
}
