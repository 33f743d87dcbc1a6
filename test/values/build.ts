import { dialectNamed } from '../support/dialects';
import type { Case, Input, Step } from '../../src/model/case';
import { DAY, type Collation, type Domain, type Field, type Plain } from '../../src/model/domain';
import { caseFault } from '../../src/model/evaluate/steps';
import { stateFault } from '../../src/model/evaluate/integrity';
import { integer, type Comparison } from '../../src/model/expression';
import { toPlain } from '../../src/model/plain';
import type { Column, PlainRow, Table } from '../../src/model/schema';
import type { DialectName } from '../../src/model/semantics';
import { readState, readValues, type Inputs, type Row } from '../../src/model/state';
import { readCondition, readSelect, tableScope } from '../../src/read/sql';
import { inputRef } from '../../src/read/typing';
import type { UnfilledState } from '../../src/values/unfilled';
import { createValues } from '../../src/values/values';

export type Spec = Partial<Column> & { domain: Domain };

export const NOW = BigInt(Date.parse('2030-06-01T12:00:00Z'));

export const int = (min = -(2 ** 31), max = 2 ** 31 - 1): Spec => ({
  domain: { kind: 'number', scale: 0, min: BigInt(min), max: BigInt(max) },
});
export const text = (maxLength = 255, minLength = 0, collation: Collation = 'binary'): Spec => ({
  domain: { kind: 'string', minLength, maxLength, collation },
});
export const bool: Spec = { domain: { kind: 'boolean' } };
export const timestamp: Spec = {
  domain: { kind: 'timestamp', min: -20_000n * DAY, max: 40_000n * DAY, step: 1n },
};
export const nullable = (spec: Spec): Spec => ({ ...spec, nullable: true });
export const field = (name: string, spec: Spec): Column => ({ name, nullable: false, ...spec });

const fields = (specs: Record<string, Spec>) =>
  Object.entries(specs).map(([name, spec]) => field(name, spec));

interface Extras extends Partial<Omit<Table, 'uniques' | 'checks'>> {
  uniques?: (string[] | { columns: string[]; where: string })[];
  checks?: string[];
}

export function table(name: string, columns: Record<string, Spec>, extras: Extras = {}): Table {
  const bare: Table = {
    name,
    columns: new Map(fields(columns).map((column) => [column.name, column])),
    primaryKey: 'id' in columns ? ['id'] : [],
    foreignKeys: [],
    ...extras,
    uniques: [],
    checks: [],
  };
  const condition = (sql: string) => readCondition(sql, tableScope(bare, undefined));
  return {
    ...bare,
    uniques: (extras.uniques ?? []).map((unique) =>
      Array.isArray(unique) ? { columns: unique } : { ...unique, where: condition(unique.where) },
    ),
    checks: (extras.checks ?? []).map((sql) => ({ text: sql, condition: condition(sql) })),
  };
}

/** A step is a guard's condition, or a SELECT with its count. */
export interface CaseSpec {
  steps: (string | [select: string, op: Comparison, count: number] | Step)[];
  inputs?: Record<string, Spec & Partial<Input>>;
  solved?: Record<string, Plain>;
}

export interface StateSpec {
  tables: Table[];
  rows?: Record<string, PlainRow[]>;
  cases?: CaseSpec[];
  dialect?: DialectName;
  seed?: number;
  pinned?: Field[];
  settle?: (partial: UnfilledState) => (Row | Inputs | undefined)[];
}

export function partialOf({ tables, rows = {}, cases = [], dialect: name }: StateSpec) {
  const dialect = dialectNamed(name);
  const schema = new Map(tables.map((each) => [each.name, each]));
  const placed = cases.map((spec, at) => {
    const inputs = fields(spec.inputs ?? {});
    const parameter = (name: string) => inputRef(inputs.find((input) => input.name === name)!);
    const steps = spec.steps.map((step): Step => {
      if (typeof step === 'string') {
        const column = () => integer(0);
        return { kind: 'guard', text: step, condition: readCondition(step, { dialect, parameter, column }) };
      }
      if (!Array.isArray(step)) return step;
      const selection = readSelect(step[0], { dialect, schema, parameter }).queries[0]!;
      return {
        kind: 'search',
        text: step[0],
        query: selection,
        count: { op: step[1], value: integer(step[2]) },
      };
    });
    const each: Case = { name: `case ${at}`, inputs, steps };
    return { case: each, inputs: readValues(spec.solved ?? {}, inputs, NOW) };
  });
  const partial: UnfilledState = { state: readState(rows, schema, NOW), cases: placed, settled: new Set() };
  return {
    partial,
    model: { schema, dialect, cases: placed.map((each) => each.case) },
    setting: { now: NOW, dialect },
  };
}

function plainOf(values: Row, known: Iterable<Field>): Record<string, Plain> {
  const present = [...known].filter(({ name }) => values.has(name));
  return Object.fromEntries(present.map(({ name, domain }) => [name, toPlain(values.get(name)!, domain)]));
}

/** Completes a partial state, and throws unless the state is valid and every case holds on it. */
export function complete(spec: StateSpec) {
  const { partial, model, setting } = partialOf(spec);
  const settled = new Set(spec.settle?.(partial).filter((each) => each !== undefined));
  const done = createValues({ seed: spec.seed }).complete(
    { ...partial, settled },
    model,
    setting,
    new Set(spec.pinned),
  );
  const faults = [
    stateFault(model.schema, done.state, setting),
    ...done.cases.map((each) => caseFault(each.case, done.state, each.inputs, setting)),
  ].filter(Boolean);
  if (faults.length > 0) throw new Error(faults.join('\n'));
  const rowsIn = ({ name, columns }: Table) =>
    done.state.get(name)?.map((row) => plainOf(row, columns.values())) ?? [];
  return {
    partial,
    done,
    /** The first table's. */
    rows: rowsIn(spec.tables[0]!),
    inputs: done.cases.map((each) => plainOf(each.inputs, each.case.inputs)),
  };
}

export const blank = (count: number): PlainRow[] => Array.from({ length: count }, () => ({}));
