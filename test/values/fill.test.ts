import { expect } from 'chai';
import { InputError } from '../../src/model/problem';
import { loadSqlParser } from '../../src/read/sql';
import { blank, bool, complete, int, nullable, table, text, timestamp, type Spec } from './build';

const oneOf = (...values: string[]): Spec => ({ ...text(), oneOf: values });
const matching = (pattern: RegExp): Spec => ({
  ...text(),
  rules: [
    {
      name: `matches(${JSON.stringify(String(pattern))})`,
      accepts: (value) => pattern.test(value as string),
    },
  ],
});

describe('filling', () => {
  before(loadSqlParser);

  it('respects defaults and NULL, and leaves to the database what it computes', () => {
    const post = table('post', {
      id: { ...int(), default: 'computed' },
      status: { ...text(), default: { value: 'draft' } },
      published: { ...timestamp, default: 'computed' },
      path: { ...text(), derived: true },
      note: nullable(text()),
      pinned: { ...nullable(bool), default: { value: true } },
    });
    expect(complete({ tables: [post], rows: { post: blank(1) } }).rows).to.deep.equal([
      { id: 1, status: 'draft', pinned: true },
    ]);
  });

  it('passes over a default that breaks the rules of its column', () => {
    const post = table('post', { title: { ...text(50, 1), default: { value: '' } } });
    expect(complete({ tables: [post], rows: { post: blank(1) } }).rows[0]!.title).to.match(/\w/);
  });

  it('uses a generator before a default or NULL, and lets it give NULL', () => {
    const generate = ({ index }: { index: number }) => (index === 0 ? null : `row ${index}`);
    const post = table('post', { a: { ...nullable(text()), default: { value: 'x' }, generate } });
    expect(complete({ tables: [post], rows: { post: blank(2) } }).rows).to.deep.equal([
      { a: null },
      { a: 'row 1' },
    ]);
  });

  it('makes an absent foreign key NULL, whatever its default', () => {
    const foreignKeys = ['a', 'b'].map((name) => ({ columns: [name], table: 'post', references: ['id'] }));
    const columns = {
      id: int(),
      a: { ...nullable(int()), default: { value: 7 } },
      b: { ...nullable(int()), generate: () => 7 },
    };
    const { rows } = complete({
      tables: [table('post', columns, { foreignKeys })],
      rows: { post: blank(1) },
    });
    expect(rows).to.deep.equal([{ id: 1, a: null }]);
  });

  it('leaves settled rows and kept tables as they are, and steps around their keys', () => {
    const post = table('post', { year: int(), title: text() }, { primaryKey: ['year'] });
    const role = table('role', { id: int(), title: nullable(text()) }, { kept: [{ id: 9 }] });
    const { rows, partial, done } = complete({
      tables: [post, role],
      rows: { post: [{}, { year: 1, title: '' }, {}, { year: 3 }] },
      settle: ({ state }) => [state.get('post')![1]],
    });
    expect(rows.map(({ year }) => year)).to.deep.equal([2, 1, 4, 3]);
    expect(done.state.get('post')![1]).to.equal(partial.state.get('post')![1]);
    expect(done.state.get('role')).to.equal(partial.state.get('role'));
    expect(partial.state.get('post')![0]!.size).to.equal(0);
  });

  it('changes no column when another is added', () => {
    const fill = (columns: Record<string, Spec>) =>
      complete({ tables: [table('user', columns)], rows: { user: blank(5) } }).rows;
    const after = fill({ city: text(), email: text(), age: int() }).map(({ email, age }) => ({ email, age }));
    expect(after).to.deep.equal(fill({ email: text(), age: int() }));
  });

  describe('keeps keys distinct up to the last value that their domains hold', () => {
    const KEYS: Record<string, [Record<string, Spec>, number]> = {
      'a small integer': [{ age: int(-5, 200) }, 206],
      'an enum and a boolean with defaults': [
        { a: { ...oneOf('x', 'y', 'z'), default: { value: 'y' } }, b: { ...bool, default: { value: true } } },
        6,
      ],
      'a flag that is usually true': [{ isActive: bool }, 2],
      'three small columns': [{ a: int(1, 7), b: int(1, 7), c: bool }, 98],
      'a pattern': [{ a: matching(/^X-[A-C]\d\d$/) }, 300],
      'a generator': [{ a: { ...int(), generate: ({ index }) => Math.floor(index / 2) % 40 } }, 40],
    };
    for (const [title, [columns, room]] of Object.entries(KEYS)) {
      it(title, () => {
        const tables = [table('t', columns, { uniques: [Object.keys(columns)] })];
        const { rows } = complete({ tables, rows: { t: blank(room) } });
        expect(new Set(rows.map((row) => JSON.stringify(row))).size).to.equal(room);
        expect(() => complete({ tables, rows: { t: blank(room + 1) } })).to.throw(
          InputError,
          /too few distinct values/,
        );
      });
    }
  });

  it('keeps text distinct under its collation, in any number of rows', () => {
    const columns = {
      status: text(1, 0, 'ai_ci'),
      color: text(3, 3, 'ai_ci'),
      firstName: text(),
      email: text(20),
    };
    const tables = [table('t', columns, { uniques: Object.keys(columns).map((name) => [name]) })];
    const { rows } = complete({ tables, rows: { t: blank(3000) } });
    for (const name of Object.keys(columns)) {
      expect(new Set(rows.map((row) => (row[name] as string).toLowerCase())).size).to.equal(3000);
    }
    for (const { email } of rows) expect(email).to.match(/.@example\.\w{3}$/);
  });

  it('keeps overlapping keys distinct around solved columns', () => {
    const columns = { shop: int(), aisle: int(1, 3), shelf: int(1, 3) };
    const tables = [
      table('t', columns, {
        uniques: [
          ['shop', 'aisle'],
          ['aisle', 'shelf'],
        ],
      }),
    ];
    const { rows } = complete({ tables, rows: { t: [1, 2, 3, 1, 2, 3, 1, 2, 3].map((shop) => ({ shop })) } });
    expect(new Set(rows.map(({ aisle, shelf }) => JSON.stringify([aisle, shelf]))).size).to.equal(9);
  });

  it('gives up a default only where a key needs it', () => {
    const columns = { role: { ...text(), default: { value: 'member' } }, rank: int(1, 2), gone: bool };
    const tables = [table('t', columns, { uniques: [{ columns: ['role', 'rank'], where: 'NOT gone' }] })];
    const { rows } = complete({ tables, rows: { t: [false, true, false, true].map((gone) => ({ gone })) } });
    expect(rows.map(({ role }) => role)).to.deep.equal(['member', 'member', 'member', 'member']);
  });

  it('fills an input that nothing mentions, though it may be NULL', () => {
    const inputs = { email: nullable(text()), 'ids[0]': int(), 'ids[1]': int() };
    const [filled] = complete({ tables: [table('t', {})], cases: [{ inputs, steps: [] }] }).inputs;
    expect(filled!.email).to.match(/@example/);
    expect(filled!['ids[0]']).to.not.equal(filled!['ids[1]']);
  });

  it('names every column that it cannot fill, with the cause and the fix', () => {
    const place = { file: 'user.ts', line: 7 };
    const user = table('user', {
      tax: { ...text(), place, rules: [{ name: 'isTaxCode', accepts: () => false }] },
      pin: { ...text(), rules: [{ name: 'isPin', accepts: () => false }] },
    });
    const shape = table('shape', {
      area: { domain: { kind: 'opaque', type: 'sphere' } },
    });
    expect(() => complete({ tables: [user, shape], rows: { user: blank(2), shape: blank(1) } }))
      .to.throw(InputError)
      .with.property('message')
      .that.matches(/^user\.ts:7: Cannot fill user\.tax: .* isTaxCode\.\n.*generate/)
      .and.includes('user.pin')
      .and.includes('shape.area: no value is known for the type sphere');
  });
});
