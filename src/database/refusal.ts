import type { DataSource } from 'typeorm';
import { InputError, type Problem } from '../model/problem';

/** Going on would delete or change rows that are not ours. */
export class Refusal extends InputError {}

/** What a write costs in rows that are not ours. Tables go by name. */
export class Damage {
  /** How many rows of each table are deleted or changed. */
  readonly foreign = new Map<string, number>();
  readonly kept = new Set<string>();
  /** Where the role cannot see what happens, each as the end of "It may change rows in". */
  readonly unseen = new Set<string>();

  /** Two looks at one table may see the same rows, so the larger count stands. */
  count(table: string, rows: number): void {
    if (rows > (this.foreign.get(table) ?? 0)) this.foreign.set(table, rows);
  }
}

/** For each data source that we opened: what that did to the database, before any state's transaction. */
const preparations = new WeakMap<DataSource, Set<string>>();

/** `what` is a clause, such as "2 migrations were run". */
export function notePreparation(dataSource: DataSource, what: string): void {
  preparations.set(dataSource, (preparations.get(dataSource) ?? new Set<string>()).add(what));
}

export function forgetPreparations(dataSource: DataSource): void {
  preparations.delete(dataSource);
}

export function describeCounts(counts: ReadonlyMap<string, number>): string {
  const tables = [...counts].map(([name, count]) => `${name} (${count} ${count === 1 ? 'row' : 'rows'})`);
  return tables.toSorted().join(', ');
}

/** Throws `Refusal` unless the damage is none, or `reset` allows it. `actor` starts the sentence. */
export function refuseDamage(
  dataSource: DataSource,
  { foreign, kept, unseen }: Damage,
  actor: string,
  reset: boolean,
): void {
  const earlier = [...(preparations.get(dataSource) ?? [])].join('; ');
  const outcome = earlier
    ? `The state was not written, but before that, ${earlier}.`
    : 'Nothing was changed.';
  const problems: Problem[] = [];
  if (foreign.size > 0 && !reset) {
    problems.push({
      cause: `${actor} would delete or change rows that seed did not write, or that were changed since, in ${describeCounts(foreign)}. ${outcome}`,
      fix: 'Pass --reset to give up those rows, list tables of reference data under `keep`, or use another database.',
    });
  }
  if (kept.size > 0) {
    problems.push({
      cause: `${actor} would change ${[...kept].join(', ')}, which must be kept as it is. ${outcome}`,
      fix: 'Also list under `keep` the tables that it refers to, or whose triggers write to it.',
    });
  }
  if (unseen.size > 0) {
    problems.push({
      cause: `${actor} may change rows in ${[...unseen].join('; ')}. The state was rolled back.`,
      fix: 'Connect with a role that can read those rows and the triggers, or use another database.',
    });
  }
  if (problems.length > 0) throw new Refusal(problems);
}
