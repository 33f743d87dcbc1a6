import type { Value } from './domain';
import { fieldFault } from './evaluate/fields';
import { fromPlain } from './plain';
import type { Column } from './schema';

/** The column's literal default, unless its own rules forbid that. */
export function defaultOf(column: Column): Value | undefined {
  const value =
    typeof column.default === 'object' ? fromPlain(column.default.value, column.domain) : undefined;
  return value !== undefined && fieldFault(column, value) === undefined ? value : undefined;
}
