import fc, { type Arbitrary } from 'fast-check';
import type { Collation, Plain } from '../../src/model/domain';
import type { PlainInputs, PlainRows } from '../../src/model/plan';
import type { DialectName } from '../../src/model/semantics';
import type { FieldJson } from '../../src/read/model-file/shape';
import { conditions, VALUES, type Name, type Type } from './conditions';
import { named, namesOf, rarely, schemas, type Size, type Tables } from './models';

/** A family of random models. */
export interface Family extends Size {
  readonly states: number;
  readonly dialect?: DialectName;
  /** All the strings of a model have one of these. It takes a dialect. */
  readonly collations?: readonly Collation[];
  /** Adds what a model file cannot say: kept tables, fields of found rows, and counts that depend on inputs. */
  readonly beyondModelFiles?: boolean;
}

/** Conditions that `plant` may negate, and a search whose count it chooses. */
export interface DraftStep {
  readonly conditions: readonly string[];
  /** A guard has none. */
  readonly from?: string;
  /** Picks among the counts that hold. */
  readonly choice: number;
  /** The column of the first table that later steps read as the input `found`. */
  readonly captures?: string;
  /** The count is compared with the input `n`. */
  readonly countsInput?: boolean;
}

export interface DraftCase {
  /** The position of the state that it is to hold on. */
  readonly state: number;
  readonly inputs: Record<string, FieldJson>;
  readonly values: PlainInputs;
  readonly steps: readonly DraftStep[];
}

/** Tables, rows and cases that were drawn with no regard to each other. */
export interface Draft {
  readonly dialect?: DialectName;
  readonly collation?: Collation;
  readonly tables: Tables;
  /** The first table is kept, with the rows that it has in the first state. */
  readonly keepsFirst: boolean;
  readonly states: readonly PlainRows[];
  readonly cases: readonly DraftCase[];
}

const ROWS = 4;
const COUNT_INPUT: FieldJson = { type: 'int', min: 0, max: 1000 };

function valuesFor(fields: Record<string, FieldJson>, { values }: Size): Arbitrary<Record<string, Plain>> {
  const cell = ({ type, nullable, primary, references }: FieldJson): Arbitrary<Plain> => {
    const value =
      primary || references
        ? fc.integer({ min: 1, max: ROWS })
        : fc.constantFrom<Plain>(...(values?.[type as Type] ?? VALUES[type as Type]));
    return nullable ? fc.option(value, { freq: 4 }) : value;
  };
  return fc.record(Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, cell(field)])));
}

/** Twice as many rows as there are ids, since many will break a rule. */
function rowsFor(tables: Tables, size: Size): Arbitrary<PlainRows> {
  const rows = Object.entries(tables).map(
    ([name, { columns }]) => [name, fc.array(valuesFor(columns, size), { maxLength: 2 * ROWS })] as const,
  );
  return fc.record(Object.fromEntries(rows));
}

interface From {
  readonly sql: string;
  /** The tables of the aliases `a0`, `a1` and so on. */
  readonly tables: readonly string[];
  readonly names: readonly Name[];
}

/** Joins one more table, along a foreign key in either direction, perhaps with a further condition. */
function joined(from: From, tables: Tables, family: Family): Arbitrary<From> {
  const alias = `a${from.tables.length}`;
  const refers = (child: string, parent: string) =>
    tables[child]?.columns.parent?.references === `${parent}.id`;
  const links = Object.entries(tables).flatMap(([table, { columns }]) =>
    from.tables
      .flatMap((other, at) => [
        ...(refers(other, table) ? [`a${at}.parent = ${alias}.id`] : []),
        ...(refers(table, other) ? [`${alias}.parent = a${at}.id`] : []),
      ])
      .map((on) => ({ table, on, own: namesOf(columns, `${alias}.`, family.values) })),
  );
  if (links.length === 0) return fc.constant(from);
  return fc.constantFrom(...links).chain(({ table, on, own }) =>
    fc
      .tuple(fc.constantFrom('JOIN', 'LEFT JOIN'), rarely(3), conditions(own, family.dialect, 0))
      .map(([join, isNarrowed, condition]) => ({
        sql: `${from.sql} ${join} ${table} ${alias} ON ${on}${isNarrowed ? ` AND (${condition})` : ''}`,
        tables: [...from.tables, table],
        names: [...from.names, ...own],
      })),
  );
}

function froms(tables: Tables, family: Family): Arbitrary<From> {
  const one = fc.constantFrom(...Object.entries(tables)).map(([table, { columns }]) => ({
    sql: `${table} a0`,
    tables: [table],
    names: namesOf(columns, 'a0.', family.values),
  }));
  const two = one.chain((from) => joined(from, tables, family));
  const three = two.chain((from) => joined(from, tables, family));
  return fc.oneof({ arbitrary: one, weight: 3 }, { arbitrary: two, weight: 2 }, three);
}

function stepOver(from: From | undefined, inputs: Record<string, FieldJson>, family: Family) {
  const names = [...(from?.names ?? []), ...namesOf(inputs, ':', family.values)];
  const own = names.filter(({ sql }) => !/\.(id|parent)$/.test(sql));
  const condition = fc.oneof(
    conditions(own, family.dialect, 0),
    conditions(own, family.dialect, 1),
    conditions(names, family.dialect, 0),
  );
  return fc.record<DraftStep>({
    conditions: fc.array(condition, { minLength: 1, maxLength: 2 }),
    from: fc.constant(from?.sql),
    choice: fc.nat(999),
  });
}

function caseOver(tables: Tables, family: Family): Arbitrary<DraftCase> {
  const extra = family.beyondModelFiles ? rarely(3) : fc.constant(false);
  const field = fc
    .tuple(fc.constantFrom(...family.fields.filter(({ type }) => type !== 'enum')), rarely(5))
    .map(([each, nullable]) => ({ ...each, nullable }));
  const drawn = fc.tuple(fc.array(field, { maxLength: family.inputs }), froms(tables, family), extra, extra);
  return drawn.chain(([fields, first, captures, countsInput]) => {
    const own = named('p', fields);
    const { unique: _unique, ...found } = tables[first.tables[0] ?? '']?.columns.c0 ?? COUNT_INPUT;
    const inputs = { ...own, ...(captures && { found }), ...(countsInput && { n: COUNT_INPUT }) };
    const search = froms(tables, family).chain((from) => stepOver(from, inputs, family));
    const later =
      Object.keys(inputs).length > 0 ? fc.oneof(search, stepOver(undefined, inputs, family)) : search;
    return fc
      .tuple(
        fc.nat(family.states - 1),
        valuesFor(own, family),
        stepOver(first, own, family),
        fc.array(later, { maxLength: 2 }),
      )
      .map(([state, values, step, rest]) => ({
        state,
        inputs,
        values,
        steps: [{ ...step, countsInput, ...(captures && { captures: 'c0' }) }, ...rest],
      }));
  });
}

export function drafts(family: Family): Arbitrary<Draft> {
  const { dialect, collations = [undefined], states, cases } = family;
  return schemas(family, dialect).chain((tables) =>
    fc.record<Draft>({
      dialect: fc.constant(dialect),
      collation: fc.constantFrom(...collations),
      tables: fc.constant(tables),
      keepsFirst: family.beyondModelFiles ? rarely(4) : fc.constant(false),
      states: fc.array(rowsFor(tables, family), { minLength: states, maxLength: states }),
      cases: fc.array(caseOver(tables, family), { minLength: cases, maxLength: cases }),
    }),
  );
}
