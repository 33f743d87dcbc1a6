import { hintsOf, type Hints } from './hints';
import { memo } from './memo';
import type { Column, Table } from './schema';

/** A table's time of creation, and the times that can only follow it: of the last update, and of deletion. */
export interface LifeCycle {
  readonly created: Column;
  readonly later: readonly Column[];
}

const named = (verbs: string): RegExp =>
  new RegExp(`^(date|time)?(last)?(${verbs})(at|on|date|time|timestamp)?$`);

/** For columns that have none of TypeORM's decorators for these times. */
const NAMES = [
  ['created', named('created?|creation|inserted')],
  ['updated', named('updated?|modified')],
  ['deleted', named('deleted?|deletion|removed')],
] as const;

/** What the column is for, by its decorator or else by its name. */
export function roleOf(column: Column): Hints['role'] {
  const letters = column.name.toLowerCase().replaceAll('_', '');
  return hintsOf(column).role ?? NAMES.find(([, pattern]) => pattern.test(letters))?.[0];
}

export const lifeCycleOf: (table: Table) => LifeCycle | null = memo((table) => {
  const times = [...table.columns.values()].filter(({ domain, derived }) => 'step' in domain && !derived);
  const created = times.find((column) => roleOf(column) === 'created');
  const later = times.filter((column) => ['updated', 'deleted'].includes(roleOf(column) ?? ''));
  return created && later.length > 0 ? { created, later } : null;
});

/**
 * Whether the database stamps the column with the time at which a row is created or updated. It would give all of a
 * state's rows the same time, so plans hold these, relative to the clock.
 */
export function isStamped(column: Column): boolean {
  const { default: preset, domain, derived, generate } = column;
  const isAutomatic = preset === 'computed' && domain.kind === 'timestamp' && !derived && !generate;
  return isAutomatic && ['created', 'updated'].includes(roleOf(column) ?? '');
}
