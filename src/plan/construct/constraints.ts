import { IS_TRUE, NOT_FALSE, NOT_TRUE, readingsOf, type Outcome } from '../../analyze/truth-set';
import type { Search } from '../../model/case';
import { countHits, visitHits } from '../../model/evaluate/hits';
import { demandHolds } from '../../model/evaluate/steps';
import { and, compare, nodes, rewrite, type Expr } from '../../model/expression';
import { memo } from '../../model/memo';
import { clausesOf, selectFrom, type Query } from '../../model/query';
import type { Reading, Setting } from '../../model/reading';
import { columnOf, type Table, type Unique } from '../../model/schema';
import { countRange } from '../counts';
import type { UpperBound } from '../presolve/tableau';
import { changeKey, type Constraint, type PartialState, type Tuple } from './partial-state';
import { isMet, repairsOf, type BoundCondition } from './repairs';

const tablesByAlias = memo(({ from }: Query) => new Map(from.map(({ alias, table }) => [alias, table])));

/** The changes that can change a query's hits. */
const changesTo = memo((query: Query): string[] => {
  const columns = clausesOf(query)
    .flatMap((clause) => nodes(clause))
    .filter((node) => node.kind === 'column');
  const keys = query.from.flatMap(({ alias, table }) => [
    changeKey(table),
    ...columns.filter((each) => each.alias === alias).map(({ column }) => changeKey(table, column)),
  ]);
  return [...new Set(keys)];
});

/** The rows that collide with a given row, whose columns are the query's inputs. The row itself is one of them. */
const collisionsOf = memo((table: Table) =>
  memo(({ columns, where }: Unique): Query => {
    const ofGivenRow = (expr: Expr): Expr =>
      rewrite(expr, (node) =>
        node.kind === 'column' ? { kind: 'input', name: node.column, type: node.type } : node,
      );
    const equalities = columns.map((column) => {
      const own: Expr = { kind: 'column', alias: table.name, column, type: columnOf(table, column).domain };
      return compare(own, '=', ofGivenRow(own));
    });
    return selectFrom(table.name, and([...equalities, ...(where ? [where, ofGivenRow(where)] : [])]));
  }),
);

/** Makes the constraints of one state, apart from its foreign keys. */
export class Constraints {
  private readonly readings: (subject: Expr | Query) => readonly Reading[];

  constructor(
    private readonly state: PartialState,
    private readonly setting: Setting,
  ) {
    this.readings = memo((subject) =>
      readingsOf(setting, 'from' in subject ? and(clausesOf(subject)) : subject),
    );
  }

  guard(condition: Expr, tuple: Tuple): Constraint {
    return this.condition(condition, IS_TRUE, new Map(), tuple);
  }

  check(condition: Expr, table: Table, row: Tuple): Constraint {
    return this.condition(condition, NOT_FALSE, new Map([[table.name, row.values]]), row);
  }

  /** It watches no other row, since a row that changes tests its own keys. */
  unique(unique: Unique, table: Table, row: Tuple): Constraint {
    return { ...this.upperBound({ query: collisionsOf(table)(unique), most: 1 }, row), watches: [] };
  }

  upperBound({ query, most }: UpperBound, tuple: Tuple): Constraint {
    const { state } = this;
    const readings = this.readings(query);
    const brokenReading = (): Reading | undefined =>
      readings.find((reading) => countHits(query, state.rows, tuple.values, reading, most + 1) > most);
    return {
      watches: changesTo(query),
      holds: () => !brokenReading(),
      // Of any `most + 1` hits, one must go. The latest rows have the fewest tableaux resting on them.
      repairs: () => {
        const hits: BoundCondition['rows'][] = [];
        const reading = brokenReading();
        if (reading)
          visitHits(query, state.rows, tuple.values, reading, (rows) => hits.push(new Map(rows)) <= most);
        const clauses = [...query.from.map(({ on }) => on), query.where];
        const common = { outcome: NOT_TRUE, tuple, readings, tables: tablesByAlias(query) };
        const conditions = hits
          .reverse()
          .flatMap((rows) => clauses.map((condition) => ({ ...common, condition, rows })));
        return repairsOf(
          conditions.filter((each) => !isMet(each)),
          state,
        );
      },
    };
  }

  /** For a search without inputs that holds on the state's constant rows, and must go on holding. */
  search(search: Search, tuple: Tuple): Constraint {
    return {
      ...this.upperBound({ query: search.query, most: countRange(search).most }, tuple),
      holds: () => demandHolds(search, this.state.rows, tuple.values, this.setting),
    };
  }

  private condition(
    condition: Expr,
    outcome: Outcome,
    rows: BoundCondition['rows'],
    tuple: Tuple,
  ): Constraint {
    const bound = { condition, outcome, rows, tuple, readings: this.readings(condition) };
    return { watches: [], holds: () => isMet(bound), repairs: () => repairsOf([bound], this.state) };
  }
}
