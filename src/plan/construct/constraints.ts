import { IS_TRUE, NOT_FALSE, NOT_TRUE, readingsOf, type Outcome } from '../../analyze/truth-set';
import { isNested, sourcesOf, type Step } from '../../model/case';
import { countHits, scopeOn, visitHits } from '../../model/evaluate/hits';
import { demandHolds } from '../../model/evaluate/steps';
import { and, compare, countOf, rewrite, type Expr } from '../../model/expression';
import { memo } from '../../model/memo';
import { clausesOf, selectFrom, type Query } from '../../model/query';
import type { Reading, Setting } from '../../model/reading';
import { columnOf, type Table, type Unique } from '../../model/schema';
import { countRange } from '../counts';
import type { UpperBound } from '../presolve/tableau';
import { changeKey, type Constraint, type PartialState, type Tuple } from './partial-state';
import { isMet, repairsOf, type BoundCondition } from './repairs';
import { analyze } from '../../analyze/analyze';
import type { NestedRepairs } from './nested/repairs';

const tablesByAlias = memo(({ from }: Query) => new Map(from.map(({ alias, table }) => [alias, table])));

const tablesOfStep = memo(
  (step: Step) => new Map(Array.from(sourcesOf(step), ([alias, { table }]) => [alias, table])),
);

export const conditionOf = memo((step: Step): Expr =>
  step.kind === 'guard' ? step.condition : compare(countOf([step.query]), step.count.op, step.count.value),
);

/** The changes that can change a query's hits, or whether a step holds. */
const changesTo = memo((subject: Query | Step): string[] =>
  [...analyze(subject).tables].flatMap(([table, columns]) =>
    [undefined, ...columns].map((column) => changeKey(table, column)),
  ),
);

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

const readingsIn = memo((setting: Setting) =>
  memo((subject: Expr | Query) => readingsOf(setting, 'from' in subject ? and(clausesOf(subject)) : subject)),
);

/** Makes the constraints of one state, apart from its foreign keys. */
export class Constraints {
  private readonly readings: (subject: Expr | Query) => readonly Reading[];

  constructor(
    private readonly state: PartialState,
    private readonly setting: Setting,
    private readonly nestedRepairs: NestedRepairs,
  ) {
    this.readings = readingsIn(setting);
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
      readings.find(
        (reading) => countHits(query, scopeOn(state.rows, tuple.values, reading), most + 1) > most,
      );
    return {
      watches: changesTo(query),
      holds: () => !brokenReading(),
      // Of any `most + 1` hits, one must go. The latest rows have the fewest tableaux resting on them.
      repairs: () => {
        const hits: BoundCondition['rows'][] = [];
        const reading = brokenReading();
        if (reading)
          visitHits(
            query,
            scopeOn(state.rows, tuple.values, reading),
            ({ rows }) => hits.push(new Map(rows)) <= most,
          );
        const clauses = [...query.from.map(({ on }) => on), query.where];
        const common = { outcome: NOT_TRUE, tuple, readings, tables: tablesByAlias(query) };
        const conditions = hits
          .reverse()
          .flatMap((rows) => clauses.map((condition) => ({ ...common, condition, rows })));
        return repairsOf(
          conditions.filter((each) => !isMet(each, state)),
          state,
        );
      },
    };
  }

  /** For a step without inputs that holds on the state's constant rows, and must go on holding. */
  held(step: Step, tuple: Tuple): Constraint {
    if (step.kind === 'guard' || isNested(step)) return this.nested(step, tuple);
    return {
      ...this.upperBound({ query: step.query, most: countRange(step).most }, tuple),
      holds: () => demandHolds(step, this.state.rows, tuple.values, this.setting),
    };
  }

  /** For any step at all. Its repairs make hits as well as take them away. */
  nested(step: Step, tuple: Tuple): Constraint {
    return {
      watches: changesTo(step),
      isNested: true,
      holds: () => demandHolds(step, this.state.rows, tuple.values, this.setting),
      repairs: () => {
        const [condition, tables] = [conditionOf(step), tablesOfStep(step)];
        const readings = this.readings(condition);
        return this.nestedRepairs.of([
          { condition, outcome: IS_TRUE, rows: new Map(), tuple, readings, tables },
        ]);
      },
    };
  }

  private condition(
    condition: Expr,
    outcome: Outcome,
    rows: BoundCondition['rows'],
    tuple: Tuple,
  ): Constraint {
    const bound = { condition, outcome, rows, tuple, readings: this.readings(condition) };
    return {
      watches: [],
      holds: () => isMet(bound, this.state),
      repairs: () => repairsOf([bound], this.state),
    };
  }
}
