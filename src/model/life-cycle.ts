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

function roleOf(column: Column): Hints['role'] {
  const letters = column.name.toLowerCase().replaceAll('_', '');
  return hintsOf(column).role ?? NAMES.find(([, pattern]) => pattern.test(letters))?.[0];
}

export const lifeCycleOf: (table: Table) => LifeCycle | null = memo((table) => {
  const times = [...table.columns.values()].filter(({ domain, derived }) => 'step' in domain && !derived);
  const created = times.find((column) => roleOf(column) === 'created');
  const later = times.filter((column) => ['updated', 'deleted'].includes(roleOf(column) ?? ''));
  return created && later.length > 0 ? { created, later } : null;
});
