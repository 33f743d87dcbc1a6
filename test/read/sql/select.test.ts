import { expect } from 'chai';
import { InputError } from '../../../src/model/problem';
import { loadSqlParser, readSelect, Unsupported } from '../../../src/read/sql';
import { show, tableWith, USER } from './support';

const int = { kind: 'number', scale: 0, min: 0n, max: 9n } as const;
const tables = [
  USER,
  tableWith('order', { id: int, buyer: int }),
  tableWith('shop.team', { id: int, size: int }),
];
const schema = new Map(tables.map((table) => [table.name, table]));

const select = (sql: string) => readSelect(sql, { schema, dialect: undefined }).queries[0]!;
const joins = (sql: string) =>
  select(sql).from.map(({ join, table, alias, on }) => `${join} ${table} ${alias} ${show(on)}`);

describe('readSelect', () => {
  before(loadSqlParser);

  it('reads comma, inner and left joins in their order', () => {
    const sql =
      'SELECT * FROM user, order AS o JOIN shop.team ON team.id = teamId LEFT OUTER JOIN ORDER p ON p.buyer = user.id';
    expect(joins(sql)).to.deep.equal([
      'inner user user and()',
      'inner order o and()',
      'inner shop.team team (team.id = teamId)',
      'left order p (p.buyer = id)',
    ]);
  });

  it('turns a right join around', () => {
    expect(joins('SELECT * FROM order o RIGHT JOIN user ON o.buyer = a')).to.deep.equal([
      'inner user user and()',
      'left order o (o.buyer = a)',
    ]);
  });

  it('reads USING, after which the bare name is the left side', () => {
    const sql = 'SELECT * FROM order o LEFT JOIN order p USING (buyer) WHERE buyer = 1';
    expect(joins(sql)[1]).to.equal('left order p (o.buyer = p.buyer)');
    expect(show(select(sql).where)).to.equal('(o.buyer = 1)');
  });

  it('ignores what changes no count', () => {
    expect(select('select a AS x, 1, u.* from USER u order by a desc for update;')).to.deep.equal(
      select('SELECT * FROM user u'),
    );
  });

  it('drops a DISTINCT over keys of every table, and keeps one over a key of the first', () => {
    expect(select('SELECT DISTINCT * FROM user, order').distinct).to.equal(false);
    expect(select('SELECT DISTINCT u.id, u.a FROM user u, order').distinct).to.equal(true);
  });

  const unsupported = {
    'SELECT * FROM user NATURAL JOIN order': 'NATURAL JOIN',
    'WITH RECURSIVE x AS (SELECT 1 UNION SELECT 1 FROM x) SELECT * FROM x': 'A recursive WITH',
    'SELECT a FROM user EXCEPT ALL SELECT b FROM user': 'EXCEPT ALL',
    'SELECT unnest(a) FROM user': 'UNNEST, which gives several rows',
    'SELECT * FROM user, generate_series(1, 3)': 'A function in FROM',
    'SELECT a FROM user GROUP BY a HAVING b > 1': 'Using b, which may differ within a group',
    "SELECT a FROM user GROUP BY a HAVING string_agg(name, ',') = 'a'": 'the aggregate STRING_AGG',
    'SELECT * FROM (SELECT LAG(a) OVER (ORDER BY id) AS c FROM user) x WHERE c = 1':
      'The window function LAG',
  };
  for (const [sql, words] of Object.entries(unsupported)) {
    it(`names what it cannot model in ${sql}`, () => expect(() => select(sql)).to.throw(Unsupported, words));
  }

  const mistakes = {
    'SELECT * FROM users': 'Did you mean "user"?',
    'SELECT nmae FROM user': 'Did you mean "name"?',
    'SELECT * FROM user u WHERE user.a = 1': 'It is called "u" here.',
    'SELECT * FROM user, order WHERE id = 1': 'Write user.id or order.id.',
    'SELECT * FROM user, user': 'twice',
    'SELECT * FROM user WHERE a = :a': ':a has no value',
    'DELETE FROM user': 'must be a SELECT',
    'a = 1': 'must be a SELECT',
  };
  for (const [sql, words] of Object.entries(mistakes)) {
    it(`explains the mistake in ${sql}`, () => expect(() => select(sql)).to.throw(InputError, words));
  }
});
