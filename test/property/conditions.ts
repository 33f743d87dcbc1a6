import fc, { type Arbitrary } from 'fast-check';
import type { Plain } from '../../src/model/domain';
import type { DialectName } from '../../src/model/semantics';
import type { FieldJson } from '../../src/read/model-file/shape';

export type Type = Exclude<FieldJson['type'], 'json'>;

/** A column or an input, as SQL names it. */
export interface Name {
  readonly sql: string;
  readonly type: Type;
  /** The constants that it is compared with. Default: `VALUES`. */
  readonly values?: readonly Plain[];
}

/** Few values, so that rows and conditions often meet. None has `_`, which collations order differently. */
export const VALUES = {
  int: [-3, -1, 0, 1, 2, 3, 7],
  decimal: ['-1.50', '0.00', '0.10', '0.20', '0.30', '2.00', '2.25'],
  string: ['', 'a', 'A', 'ab', 'Ab', 'b', 'a%', "o'k", '7', 'é', 'É'],
  enum: ['open', 'paid', 'void'],
  boolean: [true, false],
  date: ['2024-02-28', '2024-02-29', '2024-03-01'],
  timestamp: [
    '2024-02-28T23:59:59.000Z',
    '2024-02-29T00:00:00.000Z',
    '2024-02-29T12:30:00.000Z',
    '2024-02-29T12:30:00.500Z',
  ],
} as const;

const quote = (text: string) => `'${text.replaceAll("'", "''")}'`;

function literal(type: Type, names: readonly Name[], dialect: DialectName | undefined): Arbitrary<string> {
  const values = names.find((name) => name.type === type)?.values ?? VALUES[type];
  const texts = values.map((value) => (typeof value === 'string' ? value : JSON.stringify(value)));
  if (type === 'boolean')
    return fc.constantFrom('TRUE', 'FALSE', "'1'", ...(dialect === 'postgres' ? [] : ['0', '1']));
  if (type === 'timestamp') {
    const spelled = texts.map((time) => time.slice(0, -1).replace('T', ' '));
    return fc
      .constantFrom(...spelled.map((time) => time.replace('.000', '')), ...spelled, ...VALUES.date)
      .map(quote);
  }
  return fc.constantFrom(...(type === 'int' || type === 'decimal' ? texts : texts.map(quote)));
}

/** Joins whatever the arbitraries give, as a template would. */
export function sql(fixed: TemplateStringsArray, ...parts: Arbitrary<string>[]): Arbitrary<string> {
  return fc.tuple(...parts).map((given) => String.raw({ raw: fixed }, ...given));
}

export const among = (list: string) => fc.constantFrom(...list.split('|'));
const often = (arbitrary: Arbitrary<string>, weight = 4) => ({ arbitrary, weight });

export const COMPARISON = among('=|!=|<|<=|>|>=|<>');
const EQUALITY = among('=|!=');
export const NOT = among('|NOT ');
const PATTERN = among("'a%'|'%b'|'_'|'A_'|'%'|'%a%'|'a_%'|'é'|'a!%' ESCAPE '!'|'a\\%'");

function computed(
  type: Type,
  name: Arbitrary<string>,
  other: Arbitrary<string>,
  dialect: DialectName | undefined,
) {
  const fallback = sql`COALESCE(${name}, ${other})`;
  const divisor = dialect === 'postgres' ? among('2|-2|3') : other;
  if (type === 'int')
    return [
      fallback,
      sql`${name} ${among('+|-|*')} ${other}`,
      sql`(${name} ${among('/|%')} ${divisor})`,
      sql`-${name}`,
    ];
  if (type === 'decimal')
    return [fallback, sql`${name} ${among('+|-|*')} ${other}`, sql`${name} / ${among('2.0|4')}`];
  if (type === 'string') {
    const joined = dialect === 'mysql' ? [] : [sql`(${name} || ${other})`];
    return [fallback, sql`${among('LOWER|UPPER')}(${name})`, sql`CONCAT(${name}, ${other})`, ...joined];
  }
  if (type !== 'date' && type !== 'timestamp') return [fallback];
  const days = among('1|2');
  if (dialect === 'postgres') return [fallback, sql`${name} ${among('+|-')} INTERVAL '${days} days'`];
  if (dialect === 'mysql')
    return [fallback, sql`${name} + INTERVAL ${days} DAY`, sql`DATE_SUB(${name}, INTERVAL ${days} DAY)`];
  return [fallback, sql`date(${name}, '${among('+|-')}${days} days')`];
}

function tests(type: Type, names: readonly Name[], dialect: DialectName | undefined): Arbitrary<string> {
  const ofType = (...types: Type[]) =>
    names.filter((each) => types.includes(each.type)).map((each) => each.sql);
  const name = fc.constantFrom(...ofType(type));
  const constant = literal(type, names, dialect);
  // PostgreSQL gives each enum column a type of its own.
  if (type === 'enum')
    return fc.oneof(sql`${name} ${EQUALITY} ${constant}`, sql`${name} ${NOT}IN (${constant}, ${constant})`);

  const other = fc.oneof(often(constant, 2), name);
  const value = fc.oneof(often(name, 8), ...computed(type, name, other, dialect));
  const kin = ofType(
    ...(([
      ['int', 'decimal'],
      ['date', 'timestamp'],
    ].find((types) => types.includes(type)) as Type[] | undefined) ?? [type]),
  );
  const blanks =
    dialect === 'postgres' || dialect === 'mysql'
      ? []
      : [sql`${fc.oneof(name, sql`IFNULL(${name}, '')`)} ${COMPARISON} ${among("''|'0000-00-00'")}`];
  const special: Partial<Record<Type, Arbitrary<string>[]>> = {
    int: [sql`${name} ${COMPARISON} '${constant}'`, sql`ABS(${name}) ${COMPARISON} ${other}`],
    boolean: [name, sql`${name} IS ${NOT}${among('TRUE|FALSE')}`],
    string: [
      sql`${value} ${NOT}LIKE ${PATTERN}`,
      sql`${name} ${NOT}LIKE ${PATTERN}`,
      sql`LENGTH(${value}) ${COMPARISON} ${among('0|1|2')}`,
    ],
    timestamp: [sql`DATE(${name}) ${COMPARISON} ${literal('date', names, dialect)}`],
  };
  return fc.oneof(
    often(sql`${value} ${COMPARISON} ${other}`),
    often(sql`${name} = ${other}`, 2),
    sql`${constant} ${COMPARISON} ${value}`,
    sql`${name} ${COMPARISON} ${fc.constantFrom(...kin)}`,
    sql`${value} ${NOT}IN (${constant}, ${fc.oneof(often(constant), fc.constant('NULL'))})`,
    sql`${value} ${NOT}BETWEEN ${other} AND ${other}`,
    sql`${value} IS ${NOT}NULL`,
    dialect === 'mysql' ? sql`${name} <=> ${other}` : sql`${name} IS ${NOT}DISTINCT FROM ${other}`,
    sql`NULLIF(${name}, ${other}) ${COMPARISON} ${constant}`,
    ...blanks,
    ...(special[type] ?? []),
  );
}

/** Conditions that the dialect takes, over some names. */
export function conditions(
  names: readonly Name[],
  dialect: DialectName | undefined,
  depth = 2,
): Arbitrary<string> {
  const test = fc.oneof(
    ...[...new Set(names.map(({ type }) => type))].map((type) => tests(type, names, dialect)),
  );
  const nested = (inner: Arbitrary<string>) =>
    fc.oneof(
      often(test, 10),
      often(sql`${inner} AND ${inner}`),
      often(sql`${inner} OR ${inner}`, 2),
      often(sql`NOT (${inner})`, 2),
      sql`(${inner}) ${EQUALITY} (${inner})`,
      sql`(${inner}) IS ${NOT}TRUE`,
      sql`CASE WHEN ${inner} THEN 1 ELSE 0 END + CASE WHEN ${inner} THEN 1 ELSE 0 END = 1`,
    );
  return Array.from({ length: depth }).reduce<Arbitrary<string>>(nested, test);
}
