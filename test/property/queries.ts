import fc, { type Arbitrary } from 'fast-check';
import type { PlainRows } from '../../src/model/plan';
import type { DialectName } from '../../src/model/semantics';
import { among, COMPARISON, NOT, sql, VALUES } from './conditions';
import type { Tables } from './models';

const KEY = { type: 'int', min: 1, max: 1000 } as const;
const NUMBER = { type: 'int', min: -20, max: 100, nullable: true } as const;
const WORD = { type: 'string', maxLength: 6, nullable: true } as const;
const TIME = {
  type: 'timestamp',
  min: '2023-01-01T00:00:00Z',
  max: '2025-12-31T00:00:00Z',
  nullable: true,
} as const;

export const TABLES: Tables = {
  team: { columns: { id: { ...KEY, primary: true }, n: NUMBER, word: WORD } },
  item: {
    columns: {
      id: { ...KEY, primary: true },
      team_id: { ...KEY, references: 'team.id', nullable: true },
      n: NUMBER,
      word: WORD,
      price: { type: 'decimal', scale: 2, min: -50, max: 50, nullable: true },
      paid: { type: 'boolean' },
      made: TIME,
      due: TIME,
      doc: { type: 'json', nullable: true },
    },
  },
};

const orNull = <Item>(...items: readonly Item[]) => fc.constantFrom<Item | null>(...items, null);
const [number, word] = [orNull(-1, 0, 1, 2, 3, 7), orNull('a', 'ab', ' b', 'b', 'abc')];
const time = orNull(...VALUES.timestamp, '2023-12-31T23:30:00.000Z', '2025-03-09T08:15:00.000Z');
const DOCUMENTS = [
  {},
  { plan: 'pro', seats: 2, tags: ['a', 'b'] },
  { plan: 'a', seats: 7, tags: [], at: { city: 'b' } },
];

/** Up to three teams and five items. Either table may be empty. */
export const states: Arbitrary<PlainRows> = fc
  .array(fc.record({ n: number, word }), { maxLength: 3 })
  .chain((teams) => {
    const item = fc.record({
      team_id: orNull(...teams.map((_, at) => at + 1)),
      n: number,
      word,
      price: orNull<string>(...VALUES.decimal),
      paid: fc.boolean(),
      made: time,
      due: time,
      doc: orNull(...DOCUMENTS),
    });
    const numbered = (rows: readonly object[]) => rows.map((row, at) => ({ ...row, id: at + 1 }));
    return fc
      .array(item, { maxLength: 5 })
      .map((items) => ({ team: numbered(teams), item: numbered(items) }));
  });

const SMALL = among('0|1|2|3');
const DIRECTION = among('ASC|DESC');
const TEXT = among("'a'|'b'|'ab'|'pro'");

function functionTests(dialect: DialectName | undefined): Arbitrary<string>[] {
  const common = [
    sql`SUBSTR(i.word, ${among('1|2')}${among('|, 1|, 2')}) = ${TEXT}`,
    sql`${among('TRIM|LTRIM|RTRIM')}(i.word) = ${TEXT}`,
    sql`REPLACE(i.word, 'a', '') = 'b'`,
    sql`ROUND(i.price${among('|, 1')}) ${COMPARISON} ${SMALL}`,
    sql`i.id ${fc.constantFrom('&', '|')} ${SMALL} ${COMPARISON} ${SMALL}`,
    sql`i.n * CASE WHEN i.paid THEN i.id ELSE ${among('1|NULL')} END ${COMPARISON} ${SMALL}`,
    sql`DATE(i.made) ${COMPARISON} DATE(i.due)`,
  ];
  if (dialect === 'postgres')
    return [
      ...common,
      sql`${among('GREATEST|LEAST')}(i.n, i.team_id, ${SMALL}) ${COMPARISON} ${SMALL}`,
      sql`${among('FLOOR|CEIL')}(i.price) ${COMPARISON} ${SMALL}`,
      sql`${among('LEFT|RIGHT')}(i.word, 1) = ${TEXT}`,
      sql`EXTRACT(${among('MONTH|DOW|ISODOW|QUARTER|SECOND')} FROM i.made) ${COMPARISON} ${SMALL}`,
      sql`date_trunc('${among('month|week|year|hour')}', i.made) = date_trunc('month', i.due)`,
      sql`to_char(i.made, 'YYYY-MM') = '2024-02'`,
      sql`i.due - i.made ${COMPARISON} INTERVAL '1 day'`,
      sql`EXTRACT(EPOCH FROM i.due - i.made) ${COMPARISON} 60`,
      sql`EXTRACT(HOUR FROM i.made AT TIME ZONE 'UTC' AT TIME ZONE 'America/New_York') ${COMPARISON} 7`,
      sql`${among("i.doc ->> 'plan'|i.doc -> 'at' ->> 'city'|i.doc #>> '{tags,0}'")} ${among('=|!=')} ${TEXT}`,
      sql`(i.doc ->> 'seats')::int ${COMPARISON} ${SMALL}`,
      sql`i.doc ->> 'plan' IS ${NOT}NULL`,
      sql`${NOT}(i.doc ${among(`@> '{"plan":"pro"}'|? 'tags'|-> 'tags' ? 'a'|-> 'tags' @> '["b"]'|?& ARRAY['at', 'plan']`)})`,
      sql`jsonb_array_length(i.doc -> 'tags') ${COMPARISON} ${SMALL}`,
    ];
  if (dialect === 'mysql')
    return [
      ...common,
      sql`${among('GREATEST|LEAST')}(i.n, i.team_id, ${SMALL}) ${COMPARISON} ${SMALL}`,
      sql`${among('MONTH|DAYOFWEEK|WEEKDAY|QUARTER')}(i.made) ${COMPARISON} ${SMALL}`,
      sql`DATE_FORMAT(i.made, '%Y-%m %i') = '2024-02 30'`,
      sql`${among('DATEDIFF(|TIMESTAMPDIFF(DAY, |TIMESTAMPDIFF(HOUR, ')}i.made, i.due) ${COMPARISON} ${SMALL}`,
      sql`JSON_UNQUOTE(JSON_EXTRACT(i.doc, '$.${among('plan|at.city|tags[0]')}')) ${among('=|!=')} ${TEXT}`,
      sql`JSON_EXTRACT(i.doc, '$.seats') ${COMPARISON} ${SMALL}`,
      sql`${NOT}${among(`JSON_CONTAINS(i.doc, '"a"', '$.tags')|JSON_CONTAINS(i.doc, '{"seats":2}')|JSON_CONTAINS_PATH(i.doc, 'one', '$.at')`)}`,
      sql`JSON_LENGTH(i.doc, '$.tags') ${COMPARISON} ${SMALL}`,
    ];
  return [
    ...common,
    sql`${among('MAX|MIN')}(i.n, i.team_id, ${SMALL}) ${COMPARISON} ${SMALL}`,
    sql`strftime('%Y-%m', i.made) ${among('=|!=|<')} '2024-02'`,
    sql`CAST(strftime('%w', i.made) AS INTEGER) ${COMPARISON} ${SMALL}`,
    sql`julianday(i.due) - julianday(i.made) > ${SMALL}`,
    sql`i.due ${among('<|>|<=|>=')} datetime(i.made, '+1 days')`,
    sql`date(i.made, 'start of month') = '2024-02-01'`,
    sql`i.doc ->> '$.${among('plan|at.city|tags[0]')}' ${among('=|!=')} ${TEXT}`,
    sql`json_extract(i.doc, '$.seats') ${COMPARISON} ${SMALL}`,
    sql`i.doc ->> 'plan' IS ${NOT}NULL`,
    sql`json_array_length(i.doc, '$.tags') ${COMPARISON} ${SMALL}`,
  ];
}

/** SELECTs with each construct that goes beyond joins and filters. `i` is an item, and `t` a team. */
export function queries(dialect: DialectName | undefined): Arbitrary<string> {
  const plain = (alias: string) =>
    fc.oneof(
      sql`${fc.constant(alias)}.n ${COMPARISON} ${SMALL}`,
      sql`${fc.constant(alias)}.word ${among('=|!=')} ${TEXT}`,
      sql`${fc.constant(alias)}.n IS ${NOT}NULL`,
      fc.constant('1 = 1'),
    );
  const [team, other] = [plain('t'), plain('o')];
  const item = fc.oneof(plain('i'), plain('i'), fc.constant('i.paid'), fc.oneof(...functionTests(dialect)));
  const own = sql`FROM item i WHERE i.team_id = t.id AND ${item}`;
  const total = fc.oneof(
    sql`${among('SUM|AVG|MIN|MAX|COUNT')}(${among('|DISTINCT ')}i.${among('n|price')})`,
    among(
      'COUNT(*)|COUNT(DISTINCT i.word)|COALESCE(SUM(i.n), 0)|SUM(CASE WHEN i.paid THEN 1 ELSE 0 END)|MAX(i.n) - MIN(i.n)',
    ),
  );
  const test = sql`${COMPARISON} ${SMALL}`;
  const order = sql`i.${among('n|made|price')} ${DIRECTION}${dialect === 'mysql' ? among('') : among('| NULLS FIRST| NULLS LAST')}${among(', i.id|, i.id DESC|')}`;
  const slice = sql`LIMIT ${among('1|2|3')}${among('| OFFSET 1')}`;
  const grouped = sql`SELECT i.team_id, ${total} AS v FROM item i WHERE ${item} GROUP BY i.team_id`;
  const outer = among(dialect === 'mysql' ? 'LEFT|RIGHT' : 'LEFT|RIGHT|FULL');
  const beyondMySql =
    dialect === 'mysql'
      ? []
      : [sql`SELECT t.id FROM team t WHERE (SELECT COUNT(*) FILTER (WHERE i.paid) ${own}) ${test}`];
  const beyondSqlite =
    dialect === 'mysql' || dialect === 'postgres'
      ? [sql`SELECT t.id FROM team t WHERE t.n ${COMPARISON} ${among('ALL|ANY')} (SELECT i.n ${own})`]
      : [];
  const ofPostgres =
    dialect === 'postgres'
      ? [
          sql`SELECT o.id FROM (SELECT DISTINCT ON (i.team_id) i.* FROM item i ORDER BY i.team_id, ${order}) o WHERE ${other}`,
          sql`SELECT t.id FROM team t LEFT JOIN LATERAL (SELECT i.* ${own} ORDER BY ${order} LIMIT 1) o ON TRUE WHERE ${other}`,
        ]
      : [];
  return fc.oneof(
    { arbitrary: sql`SELECT i.id FROM item i WHERE ${fc.oneof(...functionTests(dialect))}`, weight: 5 },
    sql`SELECT t.id FROM team t WHERE ${NOT}EXISTS (SELECT 1 ${own}) ${among('AND|OR')} ${team}`,
    sql`SELECT t.id FROM team t WHERE t.n ${NOT}IN (SELECT i.n FROM item i WHERE ${item})`,
    sql`SELECT t.id FROM team t WHERE (t.id, t.n) ${NOT}IN (SELECT i.team_id, i.n FROM item i)`,
    sql`SELECT t.id FROM team t WHERE (SELECT ${total} ${own}) ${COMPARISON} ${among('t.n|1|2')}`,
    sql`SELECT t.id FROM team t WHERE (SELECT i.n ${own} ORDER BY ${order} LIMIT 1) ${test}`,
    sql`SELECT 1 AS one FROM (SELECT ${total} AS v FROM item i WHERE ${item}) s WHERE s.v ${fc.oneof(test, fc.constant('IS NULL'))}`,
    sql`SELECT COUNT(*) AS n FROM item i WHERE ${item} HAVING ${total} ${test}`,
    sql`SELECT COUNT(*) AS n FROM item i WHERE ${item} GROUP BY i.${among('team_id|word|n|paid, i.word')} HAVING ${total} ${test}`,
    sql`SELECT t.id FROM team t ${among('LEFT|INNER')} JOIN item i ON i.team_id = t.id AND ${item} GROUP BY t.id HAVING ${total} ${test}`,
    sql`SELECT DISTINCT ${among('i.n|i.word|i.n, i.paid|t.word|t.id, i.n')} FROM item i LEFT JOIN team t ON t.id = i.team_id WHERE ${item}`,
    sql`SELECT i.id FROM item i WHERE ${item} ORDER BY ${order} ${slice}`,
    sql`SELECT o.id FROM (SELECT * FROM item i WHERE ${item} ORDER BY ${order} ${slice}) o WHERE ${other}`,
    sql`SELECT s.team_id FROM (${grouped} ORDER BY v ${DIRECTION}, i.team_id LIMIT 1) s WHERE s.team_id ${test}`,
    sql`SELECT i.n FROM item i WHERE ${item} ${among('UNION|UNION ALL|EXCEPT|INTERSECT')} SELECT t.n FROM team t WHERE ${team}`,
    sql`SELECT u.n FROM (SELECT i.n FROM item i UNION ALL SELECT t.n FROM team t) u GROUP BY u.n HAVING COUNT(*) ${test}`,
    sql`WITH s AS (${grouped}) SELECT t.id FROM team t ${among('LEFT|INNER')} JOIN s ON s.team_id = t.id WHERE COALESCE(s.v, 0) ${test}`,
    sql`SELECT t.id FROM item o LEFT JOIN item i ON i.n = o.id ${outer} JOIN team t ON t.id = o.team_id WHERE ${fc.oneof(team, other, item)}`,
    sql`SELECT o.id FROM (SELECT i.*, ${among('ROW_NUMBER|RANK|DENSE_RANK')}() OVER (${among('|PARTITION BY i.team_id ')}ORDER BY ${order}) AS place FROM item i) o WHERE o.place ${test} AND ${other}`,
    sql`SELECT o.id FROM (SELECT i.id, ${among('SUM|COUNT|MAX')}(i.n) OVER (PARTITION BY i.team_id${among('| ORDER BY i.paid')}) AS v FROM item i) o WHERE o.v ${test}`,
    ...beyondMySql,
    ...beyondSqlite,
    ...ofPostgres,
  );
}
