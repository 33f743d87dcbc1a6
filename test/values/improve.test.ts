import { expect } from 'chai';
import type { Search } from '../../src/model/case';
import { INTEGER } from '../../src/model/expression';
import { loadSqlParser } from '../../src/read/sql';
import {
  bool,
  complete,
  partialOf,
  int,
  nullable,
  table,
  text,
  timestamp,
  type CaseSpec,
  type StateSpec,
} from './build';

const LONG_AGO = '1970-01-01T00:00:00.000Z';

describe('improving', () => {
  before(loadSqlParser);

  const account = (extras = {}) =>
    table(
      'account',
      {
        id: int(),
        balance: int(0),
        vip: { ...bool, default: { value: false } },
        closed: nullable(timestamp),
      },
      extras,
    );

  it('prefers the default, then NULL, then a suggestion, and keeps what a case needs', () => {
    const row = { balance: 0, vip: true, closed: LONG_AGO };
    const { rows } = complete({
      tables: [account()],
      rows: {
        account: [
          { id: 1, ...row },
          { id: 2, ...row },
        ],
      },
      cases: [
        {
          steps: [
            ['SELECT * FROM account WHERE id = 1 AND vip AND closed IS NOT NULL AND balance < 5', '=', 1],
          ],
        },
      ],
    });
    expect(rows[0]).to.include({ balance: 0, vip: true });
    expect(rows[0]!.closed).to.match(/^2024/);
    expect(rows[1]).to.have.keys('id', 'balance', 'vip').and.include({ vip: false });
    expect(rows[1]!.balance).to.be.within(100, 5000);
  });

  it('lets a row become a hit only where the count allows', () => {
    const rows = { account: [{ closed: null }, { closed: LONG_AGO }, { closed: LONG_AGO }] };
    const open = (op: '>=' | '<=', count: number) =>
      complete({
        tables: [account()],
        rows,
        cases: [{ steps: [['SELECT * FROM account WHERE closed IS NULL', op, count]] }],
      }).rows.filter((row) => !row.closed);
    expect(open('>=', 1)).to.have.length(3);
    expect(open('<=', 2)).to.have.length(2);
  });

  it('keeps checks and partial uniques', () => {
    const tables = [
      account({ checks: ['vip OR id < 2'], uniques: [{ columns: ['balance'], where: 'closed IS NULL' }] }),
    ];
    const { rows } = complete({
      tables,
      rows: { account: [1, 2].map((id) => ({ id, balance: 0, vip: true, closed: LONG_AGO })) },
    });
    expect(rows.map(({ vip, closed }) => [vip, closed !== undefined])).to.deep.equal([
      [false, false],
      [true, true],
    ]);
  });

  const lookup: CaseSpec = {
    inputs: { seen: int(), amount: int() },
    solved: { seen: 1, amount: 1 },
    steps: [['SELECT * FROM account WHERE balance = :seen', '=', 1], ':amount <= :seen'],
  };

  it('moves a cell together with an input that equals it', () => {
    const { rows, inputs } = complete({
      tables: [account()],
      rows: { account: [{ balance: 1 }] },
      cases: [lookup],
    });
    expect(rows[0]!.balance).to.be.above(99).and.equal(inputs[0]!.seen);
    expect(inputs[0]!.amount).to.be.above(1);
  });

  it("moves a found row's field together with the input that captures it", () => {
    const spec = { tables: [account()], rows: { account: [{ balance: 1 }] } };
    const found = partialOf({ ...spec, cases: [{ steps: [['SELECT * FROM account', '=', 1]] }] }).model
      .cases[0]!.steps[0] as Search;
    const captures = [
      {
        input: 'seen',
        column: { kind: 'column', alias: 'account', column: 'balance', type: INTEGER } as const,
      },
    ];
    const cases = [
      {
        inputs: { seen: { ...int(), captured: true } },
        solved: { seen: 1 },
        steps: [{ ...found, captures }],
      },
    ];
    expect(complete({ ...spec, cases }).rows[0]!.balance).to.be.above(99);
  });

  it('changes neither settled inputs nor the cells that they pin', () => {
    const settle: StateSpec['settle'] = ({ cases }) => [cases[0]!.inputs];
    const { rows, inputs } = complete({
      tables: [account()],
      rows: { account: [{ balance: 1 }] },
      cases: [lookup],
      settle,
    });
    expect(inputs).to.deep.equal([{ seen: 1, amount: 1 }]);
    expect(rows[0]!.balance).to.equal(1);
  });

  it('never makes an input NULL', () => {
    const cases: CaseSpec[] = [
      {
        inputs: { id: nullable(int()) },
        solved: { id: -1 },
        steps: [['SELECT * FROM account WHERE id = :id', '=', 0]],
      },
    ];
    expect(complete({ tables: [account()], cases }).inputs[0]!.id).to.be.above(0);
  });

  it('gives a past time that moves with the clock no value but NULL', () => {
    const tables = [account()];
    const { rows } = complete({
      tables,
      rows: { account: [{ closed: LONG_AGO }, { closed: LONG_AGO }] },
      cases: [{ steps: [['SELECT * FROM account WHERE closed < NOW()', '>=', 1]] }],
      pinned: [tables[0]!.columns.get('closed')!],
    });
    expect(rows.map(({ closed }) => closed)).to.deep.equal([undefined, LONG_AGO]);
  });

  describe('a time that moves with the clock and lies ahead', () => {
    const AHEAD = '2030-06-14T00:00:00.000Z';
    const improved = (name: string, condition: string, more: Partial<CaseSpec> = {}) => {
      const tables = [table('t', { [name]: timestamp })];
      return complete({
        tables,
        dialect: 'postgres',
        rows: { t: [{ [name]: AHEAD }] },
        cases: [{ ...more, steps: [[`SELECT * FROM t WHERE ${condition}`, '=', 1], ...(more.steps ?? [])] }],
        pinned: [...tables[0]!.columns.values()],
      });
    };

    for (const [name, condition, expected] of [
      ['placed_at', "placed_at > NOW() - INTERVAL '30 days'", '2030-05-30T23:00:00.000Z'],
      ['last_login', "last_login > NOW() - INTERVAL '1 hour'", '2030-06-01T11:30:00.000Z'],
      ['paid_at', 'paid_at > CURRENT_DATE - 7', '2030-05-30T12:00:00.000Z'],
      ['paid_at', 'paid_at > CURRENT_DATE - 1', AHEAD],
      ['placed_at', 'placed_at > NOW()', AHEAD],
      ['placed_at', "placed_at > NOW() - INTERVAL '1 minute'", AHEAD],
      ['placed_at', "placed_at > NOW() - INTERVAL '30 days' AND placed_at > '2030-05-30'", AHEAD],
      ['scheduled_at', "scheduled_at > NOW() - INTERVAL '30 days'", AHEAD],
    ] as const) {
      it(`${expected === AHEAD ? 'stays' : 'moves into the past'} under ${condition}`, () => {
        expect(improved(name, condition).rows).to.deep.equal([{ [name]: expected }]);
      });
    }

    it('takes an input that is equal to it along', () => {
      const { rows, inputs } = improved('placed_at', 'placed_at = :at', {
        inputs: { at: { ...timestamp, captured: true } },
        solved: { at: AHEAD },
        steps: [":at > NOW() - INTERVAL '30 days'"],
      });
      expect([rows[0]!.placed_at, inputs[0]!.at]).to.deep.equal(Array(2).fill('2030-05-30T23:00:00.000Z'));
    });
  });

  it("keeps the solver's values where a database might judge others differently", () => {
    const { rows } = complete({
      tables: [table('t', { name: text(50, 0, 'locale'), width: int(), height: int() })],
      rows: { t: [{ name: 'b', width: 1, height: 1 }] },
      cases: [{ steps: [["SELECT * FROM t WHERE name > 'a' AND width * height > 0", '=', 1]] }],
    });
    expect(rows).to.deep.equal([{ name: 'b', width: 1, height: 1 }]);
  });

  it('improves every row of a large table', () => {
    const { rows } = complete({
      tables: [account()],
      rows: { account: Array.from({ length: 20_000 }, () => ({ balance: 1, vip: true })) },
      cases: [{ steps: [['SELECT * FROM account WHERE balance > 0 AND vip', '=', 20_000]] }],
    });
    expect(rows.filter(({ balance }) => balance === 1)).to.have.length(0);
  });
});
