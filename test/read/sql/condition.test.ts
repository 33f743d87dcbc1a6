import { expect } from 'chai';
import { nodes } from '../../../src/model/expression';
import { InputError } from '../../../src/model/problem';
import type { DialectName } from '../../../src/model/semantics';
import { loadSqlParser, Unsupported } from '../../../src/read/sql';
import { read, show, truthOf } from './support';

type Example = readonly [sql: string, expected: string, dialect?: DialectName];

function reads(title: string, examples: readonly Example[]) {
  describe(title, () => {
    for (const [sql, expected, dialect] of examples) {
      it(`${sql} (${dialect ?? 'no dialect'})`, () => expect(show(read(sql, dialect))).to.equal(expected));
    }
  });
}

function refuses(title: string, kind: typeof Unsupported | typeof InputError, examples: readonly Example[]) {
  describe(title, () => {
    for (const [sql, words, dialect] of examples) {
      it(`${sql.slice(0, 70)} (${dialect ?? 'no dialect'})`, () => {
        expect(() => read(sql, dialect))
          .to.throw(kind, words)
          .with.property('message')
          .that.matches(/^a\.ts:3: /);
      });
    }
  });
}

describe('readCondition', () => {
  before(loadSqlParser);

  reads('spelling', [
    ['a = 1 OR a = 2 AND b = 3', 'or((a = 1), and((a = 2), (b = 3)))'],
    ['a==-1 and b!=-2 AnD a%-3>=-b', 'and((a = -1), (b != -2), ((a % -3) >= (0 - b)))'],
    ['`user`.`a` = "user"."b"', '(a = b)'],
    ['user.order = order + group + end', '(order = ((order + group) + end))'],
    ['USER.NAME = Name', '(name = name)'],
    ['userId = userid', '(userId = userid)'],
    ["name = ':x == `y` -- ''' /* :z ' */ -- '", "(name = ':x == `y` -- '')"],
    ['a = 9007199254740993', '(a = 9007199254740993)'],
    ['a IS NOT 5', 'not(and((a = 5), not(isNull(a))))', 'sqlite'],
    ['a = 1 || b = 2 && a MOD 2 = 1 # note', 'or((a = 1), and((b = 2), ((a % 2) = 1)))', 'mysql'],
    ["name IN (\"it's\", 'a\\'b\\\\')", "or((name = 'it's'), (name = 'a'b\\'))", 'mysql'],
    [
      '[order] NOT NULL AND NOT NULL IS NULL AND a IN ()',
      'and(not(isNull(order)), not(and()), or())',
      'sqlite',
    ],
    ['a--1 = 2', '((a - -1) = 2)', 'mysql'],
    ['(a, b) IN ((1, 2), (3, 4))', 'or(and((a = 1), (b = 2)), and((a = 3), (b = 4)))'],
  ]);

  reads('literals', [
    ["a = '0'", '(a = 0)'],
    ["a = '' OR born > '0000-00-00'", 'or((a != a), (born = born))'],
    ["IFNULL(born, '') = ''", "or(and(isNull(born), ('' = '')), and(not(isNull(born)), (born != born)))"],
    ['name = 7', "(name = '7')"],
    ['price > 1.005', '(price > 1.005)'],
    ['active = 1 AND NOT active AND a', 'and((active = true), not((active = true)), (a != 0))'],
    ["active = 'yes'", '(active = true)', 'postgres'],
    ["seen > '2024-02-29T10:00:00+02:00'", '(seen > 2024-02-29T08:00:00.000Z)', 'postgres'],
    ["born < '2024-02-29 10:00'", '(born < 2024-02-29)', 'postgres'],
    ["born < '2024-02-29 10:00'", '(born < 2024-02-29T10:00:00.000Z)', 'mysql'],
    ["born < '2024-02-29 00:00'", '(born <= 2024-02-29)'],
    ["seen > '2024-02-29'", '(seen >= 2024-02-29T00:00:00.000Z)'],
    ["seen > '2024-02-29 10:00:00'", '(seen > 2024-02-29T10:00:00.000Z)'],
    ["seen > '2024-02-29 10:00:00'", '(seen >= 2024-02-29T10:00:00.000Z)', 'sqlite'],
    ["seen >= '2024-02-29 10:00:00.0005'", '(seen > 2024-02-29T10:00:00.000Z)', 'postgres'],
  ]);

  reads('division', [
    ['a / 2 = 1', '((a div 2) = 1)'],
    ['a / 2 = 1', '((a / 2) = 1)', 'mysql'],
    ['a / 2.0 = 1', '((a / 2.0) = 1.0)'],
    ['whole / 2 = 1', '((whole / 2) = 1)', 'postgres'],
    ['a::numeric / 2 = 1', '((a / 2) = 1)', 'postgres'],
    ['CAST(a AS REAL) / 2 > 1', '(((a * 1.0) / 2) > 1.0)', 'sqlite'],
  ]);

  reads('text', [
    ["name LIKE 'a%'", "like(name, 'a%', either)"],
    ["name LIKE 'a%'", "like(name, 'a%', ignored)", 'sqlite'],
    [
      "name LIKE 'a%' OR nick LIKE 'a%'",
      "or(like(name, 'a%', exact, \\), like(nick, 'a%', ignored, \\))",
      'mysql',
    ],
    ["name NOT ILIKE 'a!%' ESCAPE '!'", "not(like(name, 'a!%', ignored, !))", 'postgres'],
    ['LENGTH(name) > CHAR_LENGTH(name)', '(bytes(name) > length(name))', 'mysql'],
    ["CONCAT(name, 'x') = name || 'x'", "(concat(coalesce(name, ''), 'x') = concat(name, 'x'))", 'postgres'],
    ["CONCAT(name, 'x') = IFNULL(nick, '')", "(concat(name, 'x') = coalesce(nick, ''))", 'mysql'],
  ]);

  reads('the clock', [
    ["seen > NOW() - INTERVAL '7 days'", '(seen > now(-7))', 'postgres'],
    ["seen > CURRENT_TIMESTAMP - '1 day 12:00:00'::interval", '(seen > now(-1.5))', 'postgres'],
    ["seen > now() - 2 * interval '1 week'", '(seen > now(-14))', 'postgres'],
    ["seen > now() - interval '1 month'", '(seen > now(-31..-28))', 'postgres'],
    ["seen > now() - (a || ' days')::interval", '(seen > (now(0) - (a * 86400000)))', 'postgres'],
    ["seen >= date_trunc('day', now())", '(seen >= today(0))', 'postgres'],
    ["seen > now() - INTERVAL '2' DAY", '(seen > now(-2))', 'postgres'],
    ['born >= CURRENT_DATE - 7', '(born >= today(-7))', 'postgres'],
    ['born < DATE_SUB(CURDATE(), INTERVAL 18 YEAR)', '(born < today(-6575..-6574))', 'mysql'],
    ['seen + INTERVAL a HOUR > NOW() + INTERVAL -1 DAY', '((seen + (a * 3600000)) > now(-1))', 'mysql'],
    ["seen > datetime('now', '-7 days', '+12 hours')", '(seen >= now(-6.5))', 'sqlite'],
    ["datetime(seen, '+1 day') < datetime('now')", '((seen + 86400000) < now(0))', 'sqlite'],
    ["DATE(seen) = date('now', '-1 day')", 'and((seen >= today(-1)), (seen < today(0)))', 'sqlite'],
  ]);

  reads('checks as the databases print them', [
    [
      "((name)::text = ANY ((ARRAY['a'::character varying, 'b'::character varying])::text[]))",
      "or((name = 'a'), (name = 'b'))",
      'postgres',
    ],
    ["(a <> ALL ('{1,2}'::integer[]))", 'and((a != 1), (a != 2))', 'postgres'],
    ["((price > (0)::numeric) AND (a > '-1'::integer))", 'and((price > 0), (a > -1))', 'postgres'],
    [
      "((role <> 'admin'::user_role_enum) OR ((name)::text !~~* 'x%'::text))",
      "or((role != 'admin'), not(like(name, 'x%', ignored, \\)))",
      'postgres',
    ],
    [
      "(seen > '2020-01-01 00:00:00+00'::timestamp with time zone)",
      '(seen > 2020-01-01T00:00:00.000Z)',
      'postgres',
    ],
    [
      '(((a IS NULL))::integer + ((b IS NULL))::integer) = 1',
      '(((isNull(a) + 0) + (isNull(b) + 0)) = 1)',
      'postgres',
    ],
    ["`name` = 'x' = (`b` is null)", "((name = 'x') = isNull(b))", 'mysql'],
    ['b = 1 and not a > 0 <> (b > 0)', 'and((b = 1), not(((a > 0) != (b > 0))))', 'mysql'],
    ['a = 1 = (b < 2 = (a < 3)) = (b = 4)', '(((a = 1) = ((b < 2) = (a < 3))) = (b = 4))', 'mysql'],
    ['a between 1 and 2 = (b = 1) = (b = 2)', '((and((a >= 1), (a <= 2)) = (b = 1)) = (b = 2))', 'mysql'],
    ['`a` is null <> (`b` is null)', '(isNull(a) != isNull(b))', 'mysql'],
    ['!(`a` <=> 1) and !`active`', 'and(not(and((a = 1), not(isNull(a)))), not((active = true)))', 'mysql'],
    ["(`name` <> _utf8mb4'x')", "(name != 'x')", 'mysql'],
  ]);

  it('takes parameters and lists from the program', () => {
    const parameters = { ids: [1, '2'], none: [], since: new Date(0), 'x.y': 'a' };
    const sql =
      'a IN (:...ids) AND b = ANY(:ids) AND a NOT IN (:...none) AND seen>:since AND name=:x.y::text';
    expect(show(read(sql, 'postgres', parameters))).to.equal(
      "and(or((a = 1), (a = 2)), or((b = 1), (b = 2)), not(or()), (seen > 1970-01-01T00:00:00.000Z), (name = 'a'))",
    );
  });

  it("knows which clocks follow the session's time zone", () => {
    const clocks = ['NOW()', 'current_timestamp()', 'CURRENT_DATE', 'UTC_TIMESTAMP()'];
    const inSession = (sql: string, dialect: DialectName) =>
      nodes(read(`seen > ${sql}`, dialect)).some((node) => node.kind === 'now' && node.zone === 'session');
    expect(clocks.map((sql) => inSession(sql, 'mysql'))).to.deep.equal([true, true, true, false]);
    expect(inSession('CURRENT_TIMESTAMP', 'sqlite')).to.equal(false);
  });

  it('keeps NULL apart from false', () => {
    const examples = {
      '1 IN (2, NULL)': null,
      '1 IN (1, NULL)': true,
      'NULL IS NOT TRUE': true,
      'NULL IS FALSE': false,
      'a IS DISTINCT FROM b': false,
      'a IS DISTINCT FROM 1': true,
      'CASE WHEN a = 1 THEN TRUE END': null,
      'CASE a WHEN 1 THEN 5 ELSE 6 END = 6': true,
      'NULLIF(1, 1) IS NULL': true,
      'COALESCE(NULL, a, 2) = 2': true,
    };
    for (const [sql, truth] of Object.entries(examples)) expect(truthOf(sql), sql).to.equal(truth);
  });

  refuses('what it cannot model', Unsupported, [
    ['a IN (SELECT 1)', 'A subquery'],
    ['max(a) > 1', 'The aggregate MAX'],
    ["substr(name, a, 1) = 'a'", 'SUBSTR with a position'],
    ["md5(name) = 'a'", 'The function MD5'],
    ["name ~ '^a'", 'A regular expression', 'postgres'],
    ["name REGEXP '^a'", 'REGEXP', 'mysql'],
    ['a DIV 2 = 1', 'DIV', 'mysql'],
    ['a << 1 = 2', 'The operator <<'],
    ["role < 'b'", 'Comparing an enum with <', 'postgres'],
    ["data = '{}'", 'IS NULL'],
    ['price % 2 = 0', '% on numbers that are not integers'],
    ['price / 2 > 1', 'Dividing a decimal', 'sqlite'],
    ["a + 1 = '2'", 'without quotes'],
    ['name = 7', 'as a string', 'mysql'],
    ['name = a', 'Comparing the string user.name with the number user.a'],
    ["born = '2024-02-30'", 'Write a real date'],
    ["seen = '2024-02-29'", "Write '2024-02-29 00:00:00'"],
    ["seen < '2024-02-29T10:00:00Z'", "Write '2024-02-29 10:00:00'"],
    ["seen + interval '1 month' > now()", 'Adding months', 'postgres'],
    ['born > CURRENT_DATE - 7', 'only be moved by an interval', 'mysql'],
    ["seen > datetime('now', 'localtime')", "modifier 'localtime'", 'sqlite'],
    ["name::varchar(2) = 'a'", 'with a length', 'postgres'],
    ['price::int = 1', 'Casting', 'postgres'],
    ["COALESCE(seen, '2024-02-29') = '2024-02-29'", 'Write TIMESTAMP', 'mysql'],
    ["born + interval '1 day' > '2024-02-29 10:00'", 'Write TIMESTAMP', 'postgres'],
    ["born::timestamp > '2024-02-29 10:00'", 'Write TIMESTAMP', 'postgres'],
    ["'5' IN (a)", 'without quotes'],
    ["+a = '5'", 'without quotes'],
    ["CASE WHEN active THEN a END = '5'", 'without quotes'],
    ['seen > now() - make_interval(days => 3)', 'MAKE_INTERVAL', 'postgres'],
    ['a = 1 LIMIT 1', 'LIMIT'],
  ]);

  refuses('mistakes', InputError, [
    ["nmae = 'x'", 'Did you mean "name"?'],
    ['usr.a = 1', 'Did you mean "user"?'],
    ['a = = 1', 'syntax error at or near "="'],
    ['a = 1 AND', 'syntax error at end of input'],
    ["name = 'O'Brien'", 'never closed'],
    ['name = ‘x’', 'typographic'],
    ['(a = 1', 'never closed'],
    ['a = ?', 'Write :name'],
    ['a = 1; DROP TABLE x', 'more than one statement'],
    ["a = 'x'", 'PostgreSQL does not allow', 'postgres'],
    ['LOWER(name, name) = name', 'takes 1 argument, not 2'],
    [' -- nothing', 'empty'],
    [`${'('.repeat(5000)}a = 1${')'.repeat(5000)}`, 'nested more than 200'],
    [`a${' + 1'.repeat(50_000)} = 1`, 'nested more than 200'],
    [`${'NOT '.repeat(50_000)}active`, 'nested more than 200'],
    [`${'('.repeat(40)}active${' IN (0, 1))'.repeat(40)}`, '1,000,000 parts'],
    [`a IN (${'1, '.repeat(100_000)}1)`, '200,000 words, values and signs'],
  ]);

  it('reads long lists and long chains of OR, which are not deep', () => {
    const numbers = Array.from({ length: 5000 }, (_, at) => at);
    expect(read(numbers.map((each) => `a = ${each}`).join(' OR '))).to.deep.equal(
      read(`a IN (${numbers.join()})`),
    );
  });
});
