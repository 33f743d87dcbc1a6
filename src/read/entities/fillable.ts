import type { Faker } from '@faker-js/faker';
import type { Column } from '../../model/schema';
import { createSuggest, type Suggest } from '../../values/suggest';
import type { Values } from './column-types';
import type { Subject } from './field';
import { attempt } from './findings';

/** Several, so that a rule which a value passes only by luck does not count as met. */
const TRIAL_ROWS = [0, 1, 2];

let suggest: Suggest | undefined;

/** Values from a fixed seed and locale, so that a suite reads the same whatever it is solved with. */
export const fixedValue: Suggest = (...cell) => (suggest ??= createSuggest(0, 'en'))(...cell);

/** Whether the values that we invent, or those of the user's generator, pass the rules that can only be tested. */
export function isFillable(
  { name, table = '', conversion, generate, transformed }: Subject,
  values: Values,
): boolean {
  const fills = (column: Column): boolean =>
    TRIAL_ROWS.every((index) => (attempt(() => fixedValue(table, column, index)) ?? null) !== null);
  const field = { name, nullable: false, ...values, transformed };
  if (fills(field)) return true;
  if (!generate) return false;
  // The rest of the row is not known yet, so a generator that reads it is given the benefit of the doubt.
  let readsRow = false;
  const row = new Proxy({}, { get: () => void (readsRow = true) });
  const generated: Column['generate'] = ({ faker, index }) =>
    conversion.toPlain(generate({ faker: faker as Faker, index, row }), values.domain) ?? null;
  return fills({ ...field, generate: generated }) || readsRow;
}
