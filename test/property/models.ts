import fc, { type Arbitrary } from 'fast-check';
import type { Plain } from '../../src/model/domain';
import type { DialectName } from '../../src/model/semantics';
import type { CaseJson, FieldJson, StepJson, TableJson } from '../../src/read/model-file/shape';
import { conditions, VALUES, type Name, type Type } from './conditions';

export type Tables = Record<string, TableJson>;

export interface ModelJson {
  readonly tables: Tables;
  readonly cases: CaseJson[];
}

export interface Size {
  readonly fields: readonly FieldJson[];
  /** The constants of conditions, for the types where they are not `VALUES`. */
  readonly values?: Partial<Record<Type, readonly Plain[]>>;
  /** Each of these is the most there may be. */
  readonly rows: number;
  readonly tables: number;
  readonly columns: number;
  readonly inputs: number;
  readonly cases: number;
}

/** One of each type, wide enough for `VALUES`. */
export const FIELDS: readonly FieldJson[] = [
  { type: 'int', min: -20, max: 1000 },
  { type: 'decimal', scale: 2, min: -50, max: 50 },
  { type: 'string', maxLength: 6 },
  { type: 'enum', values: [...VALUES.enum] },
  { type: 'boolean' },
  { type: 'date', min: '2024-01-01', max: '2024-12-31' },
  { type: 'timestamp', min: '2024-01-01T00:00:00Z', max: '2024-12-31T00:00:00Z' },
];

export const rarely = (odds: number) => fc.nat(odds - 1).map((drawn) => drawn === odds - 1);

export function namesOf(fields: Record<string, FieldJson>, prefix: string, values?: Size['values']): Name[] {
  return Object.entries(fields).map(([name, { type }]) => ({
    sql: prefix + name,
    type: type as Type,
    values: values?.[type as Type],
  }));
}

export function named<Item>(prefix: string, items: readonly Item[]) {
  return Object.fromEntries(items.map((item, at) => [`${prefix}${at}`, item]));
}

function table(position: number, size: Size, dialect: DialectName | undefined): Arbitrary<TableJson> {
  const key = { type: 'int', min: 1, max: size.rows } as const;
  const column = fc
    .tuple(fc.constantFrom(...size.fields), fc.boolean(), rarely(6))
    .map(([field, nullable, unique]) => ({ ...field, nullable, unique }));
  const parent = fc
    .tuple(fc.nat(position), fc.boolean())
    .map(([to, nullable]) => ({ ...key, references: `t${to}.id`, nullable: nullable || to === position }));
  const parts = fc.tuple(
    fc.array(column, { minLength: 1, maxLength: size.columns }),
    fc.option(parent, { freq: position ? 5 : 2 }),
    rarely(4),
    rarely(3),
  );
  return parts.chain(([own, reference, isPaired, isChecked]) => {
    const columns = {
      id: { ...key, primary: true },
      ...named('c', own),
      ...(reference && { parent: reference }),
    };
    const unique = isPaired && Object.keys(columns).length > 2 ? [Object.keys(columns).slice(-2)] : [];
    const checks = isChecked
      ? fc.tuple(conditions(namesOf(named('c', own), '', size.values), dialect, 1))
      : fc.constant([]);
    return checks.map((each) => ({ columns, unique, checks: [...each] }));
  });
}

function search(
  tables: Tables,
  inputs: readonly Name[],
  { values }: Size,
  dialect: DialectName | undefined,
): Arbitrary<StepJson> {
  const count = fc.constantFrom('>= 1', '= 1', '= 0', '>= 2', '= 2', '< 2', '!= 1', '> 2');
  return fc
    .tuple(
      fc.constantFrom(...Object.entries(tables)),
      fc.constantFrom('', '', 'JOIN', 'LEFT JOIN'),
      fc.boolean(),
    )
    .chain(([[name, { columns }], join, fromParent]) => {
      const parent = join && columns.parent?.references?.split('.')[0];
      const sides = [`${name} a`, `${parent} b`];
      const [first, second] = fromParent ? sides.toReversed() : sides;
      const from = parent ? `${first} ${join} ${second} ON a.parent = b.id` : sides[0];
      const names = [
        ...namesOf(columns, 'a.', values),
        ...(parent ? namesOf(tables[parent]?.columns ?? {}, 'b.', values) : []),
        ...inputs,
      ];
      return fc.record({
        search: conditions(names, dialect, 1).map((where) => `SELECT a.id FROM ${from} WHERE ${where}`),
        count,
      });
    });
}

function testCase(tables: Tables, size: Size, dialect: DialectName | undefined) {
  return fc.array(fc.constantFrom(...size.fields), { maxLength: size.inputs }).chain((fields) => {
    const inputs = named(
      'p',
      fields.filter(({ type }) => type !== 'enum'),
    );
    const names = namesOf(inputs, ':', size.values);
    const guards = names.length > 0 ? [conditions(names, dialect, 0).map((guard) => ({ guard }))] : [];
    const step = fc.oneof({ arbitrary: search(tables, names, size, dialect), weight: 4 }, ...guards);
    return fc.array<StepJson>(step, { minLength: 1, maxLength: 2 }).map((steps) => ({ inputs, steps }));
  });
}

/** Tables with keys, checks and NULLs. Each may refer to itself or to an earlier one. */
export function schemas(size: Size, dialect: DialectName | undefined): Arbitrary<Tables> {
  return fc
    .integer({ min: 1, max: size.tables })
    .chain((length) => fc.tuple(...Array.from({ length }, (_, position) => table(position, size, dialect))))
    .map((list) => named('t', list));
}

/** Model files with joins, in SQL that the dialect takes. */
export function models(size: Size, dialect?: DialectName): Arbitrary<ModelJson> {
  return schemas(size, dialect).chain((tables) =>
    fc
      .array(testCase(tables, size, dialect), { minLength: 2, maxLength: size.cases })
      .map((cases) => ({ tables, cases: cases.map((each, at) => ({ name: `case ${at}`, ...each })) })),
  );
}
