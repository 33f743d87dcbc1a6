import { expect } from 'chai';
import { rowFault } from '../../../src/model/evaluate/integrity';
import type { Field, Plain } from '../../../src/model/domain';
import { fieldFault } from '../../../src/model/evaluate/fields';
import { fromPlain, toPlain } from '../../../src/model/plain';
import { describeProblem, InputError } from '../../../src/model/problem';
import { columnOf, tableOf, type PlainRow } from '../../../src/model/schema';
import { readValues } from '../../../src/model/state';
import type { Entities } from '../../../src/read/entities';

export function column({ schema }: Entities, table: string, name: string) {
  return columnOf(tableOf(schema, table), name);
}

/** The ends of a number's or a time's range, or of a text's or an array's length. */
export function range({ domain }: Field) {
  if ('min' in domain) return [toPlain(domain.min, domain), toPlain(domain.max, domain)];
  return domain.kind === 'boolean' ? [] : [domain.minLength, domain.maxLength];
}

export function holds(field: Field, plain: Plain) {
  const value = fromPlain(plain, field.domain);
  return value !== undefined && fieldFault(field, value) === undefined;
}

/** Whether the model takes this row's values and checks. */
export function takes({ schema, dialect }: Entities, name: string, row: PlainRow) {
  const table = tableOf(schema, name);
  const now = BigInt(Date.now());
  return rowFault(table, readValues(row, table.columns.values(), now), { now, dialect }) === undefined;
}

export function warningsOf({ warnings }: Entities) {
  return warnings.map(describeProblem).join('\n');
}

export async function problemsOf(reading: Promise<unknown>) {
  const error = await reading.catch((thrown: unknown) => thrown);
  expect(error).to.be.instanceOf(InputError);
  return (error as InputError).problems.map(describeProblem);
}

/** The schema without its functions, for comparing two readings. */
export function dataOf({ schema }: Entities) {
  const spell = (_: string, value: unknown) =>
    value instanceof Map ? [...value] : typeof value === 'bigint' ? `${value}n` : value;
  return JSON.parse(JSON.stringify(schema, spell)) as unknown;
}
