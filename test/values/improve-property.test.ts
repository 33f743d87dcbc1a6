import { expect } from 'chai';
import fc from 'fast-check';
import type { Search } from '../../src/model/case';
import { countHits, scopeOn } from '../../src/model/evaluate/hits';
import { loadSqlParser } from '../../src/read/sql';
import { NOW, complete, partialOf, int, nullable, table, text, type StateSpec } from './build';

describe('improving random rows', () => {
  before(loadSqlParser);

  it('never changes a count that a case fixes, and never lowers one below its bound', () => {
    const small = fc.integer({ min: 0, max: 3 });
    const cells = fc.record({
      quantity: fc.option(small),
      price: small,
      status: fc.constantFrom('a', 'open'),
    });
    const operand = fc.constantFrom(
      'x.quantity',
      'x.price',
      'x.id',
      'y.quantity',
      'y.price',
      'y.parent',
      ':n',
      '2',
      '100',
    );
    const atom = fc.oneof(
      fc.tuple(operand, fc.constantFrom('=', '=', '<', '>=', '<>'), operand).map((parts) => parts.join(' ')),
      fc.constantFrom(
        'x.quantity IS NULL',
        'y.id IS NULL',
        'y.quantity IS NOT NULL',
        "x.status = 'open'",
        "y.status LIKE 'O%'",
      ),
    );
    const condition = fc
      .tuple(atom, fc.constantFrom('AND', 'AND', 'OR', 'AND NOT'), atom)
      .map((parts) => parts.join(' '));
    const select = fc
      .tuple(
        fc.constantFrom('JOIN t', 'LEFT JOIN t', 'JOIN u', 'LEFT JOIN u'),
        fc.oneof(atom, condition),
        fc.oneof(atom, condition),
      )
      .map(([join, on, where]) => `SELECT * FROM t x ${join} y ON ${on} WHERE ${where}`);
    const columns = {
      id: int(),
      parent: int(),
      quantity: nullable(int()),
      price: int(),
      status: { ...text(), default: { value: 'open' } },
      email: text(),
    };
    const tables = ['t', 'u'].map((name) => table(name, columns, { uniques: [['email']] }));
    const rowsOf = fc
      .array(cells, { maxLength: 15, size: 'max' })
      .map((rows) => rows.map((row, at) => ({ id: at + 1, parent: (at % 3) + 1, ...row })));
    let changed = 0;
    fc.assert(
      fc.property(
        rowsOf,
        rowsOf,
        fc.array(fc.tuple(select, small, fc.boolean()), { minLength: 1, maxLength: 4 }),
        (t, u, searches) => {
          const spec = (counts: number[]): StateSpec => ({
            tables,
            rows: { t, u },
            cases: searches.map(([sql, n, exact], at) => ({
              inputs: { n: int() },
              solved: { n },
              steps: [[sql, exact ? '=' : '>=', counts[at] ?? 0]],
            })),
          });
          const countsIn = ({ state, cases }: ReturnType<typeof partialOf>['partial']) =>
            cases.map((each) =>
              countHits(
                (each.case.steps[0] as Search).query,
                scopeOn(state, each.inputs, {
                  now: NOW,
                  mode: 'strict',
                }),
              ),
            );
          const before = countsIn(partialOf(spec([])).partial);
          // Where letter case decides a LIKE, no state is right under both readings.
          fc.pre(
            !searches.some(([sql]) => sql.includes('LIKE')) ||
              ![...t, ...u].some(({ status }) => status === 'open'),
          );
          const { done, rows } = complete(spec(before));
          countsIn(done).forEach((count, at) => {
            expect(count).to.be.within(before[at]!, searches[at]![2] ? before[at]! : Infinity);
          });
          changed += rows.filter((row, at) => row.price !== t[at]!.price).length;
        },
      ),
      { seed: 1, numRuns: 400 },
    );
    expect(changed).to.be.above(300);
  });
});
