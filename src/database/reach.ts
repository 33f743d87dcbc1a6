import type { Catalog, Routine, StoredTable, Trigger } from '../dialects/catalog';
import { groupBy, memo } from '../model/memo';
import { referrersOf } from './scope';
import { hasKeyword, namesIn, withoutCommentsAndText, writeClauses } from './sql-targets';

/** What SQL may write to, directly or through triggers, cascades, views and routines. */
export interface Reach {
  readonly tables: ReadonlySet<StoredTable>;
  /** The bodies of the triggers, routines and views that it may run. */
  readonly code: readonly string[];
  /** It runs code that the role may not read, or SQL that is put together at run time. */
  readonly opaque: boolean;
  /** It can raise an error of its own, as a trigger that enforces a rule does. */
  readonly raises: boolean;
  /** Why a rollback may not undo it, as a clause: "it writes to log, which has no transactions". */
  readonly irreversible?: string;
}

/** SQL to follow. */
interface Code {
  readonly sql: string | undefined;
  /** The trigger or routine that holds it. */
  readonly source?: string;
  /** It stands for triggers that the role may not list, so there may be none. */
  readonly presumed?: boolean;
}

const RAISE = /\b(?:signal|assert|raise\b(?![\s(]*(?:debug|log|info|notice|warning|ignore)\b))\b/i;

const namesOf = memo((catalog: Catalog) => ({
  tables: groupBy(catalog.tables, ({ bareName }) => bareName.toLowerCase()),
  routines: groupBy(catalog.routines, ({ name }) => name.toLowerCase()),
}));

/** Something in the database that a rollback does not reach, for code whose targets are unknown. */
const hazardOf = memo((catalog: Catalog): { readonly text?: string } => {
  const table = catalog.tables.find(({ transactional }) => !transactional);
  return { text: table && `${table.name} has no transactions` };
});

function codeOf(table: StoredTable | Routine, trigger: Trigger | undefined): Code {
  if (!trigger) return { sql: undefined, source: `the triggers on ${table.name}`, presumed: true };
  return { sql: trigger.body, source: `trigger ${trigger.name} on ${table.name}` };
}

function follow(catalog: Catalog, start: Code): Reach {
  const known = namesOf(catalog);
  const pending = [start];
  const [tables, cascading, routines] = [new Set<StoredTable>(), new Set<StoredTable>(), new Set<Routine>()];
  const writtenViews = new Set<Routine>();
  const reasons: string[] = [];
  let [opaque, raises] = [false, false];

  const write = (table: StoredTable, changesRows: boolean, source: string): void => {
    if (!tables.has(table)) {
      tables.add(table);
      if (!table.transactional) reasons.push(`${source} writes to ${table.name}, which has no transactions`);
      pending.push(
        ...(table.triggers?.map((trigger) => codeOf(table, trigger)) ?? [codeOf(table, undefined)]),
      );
    }
    if (!changesRows || cascading.has(table)) return;
    cascading.add(table);
    for (const referrer of referrersOf(catalog).get(table.name) ?? []) write(referrer.table, true, source);
  };

  /** Returns whether the name is that of a table or a view. */
  const writeNamed = (name: string, changesRows: boolean, source: string): boolean => {
    const views = (known.routines.get(name) ?? []).filter(({ kind }) => kind === 'view');
    for (const table of known.tables.get(name) ?? []) write(table, changesRows, source);
    for (const view of views.filter((each) => !writtenViews.has(each))) {
      writtenViews.add(view);
      pending.push(...(view.triggers ?? []).map((trigger) => codeOf(view, trigger)));
      for (const inner of namesIn(view.body ?? '')) writeNamed(inner, changesRows, source);
    }
    return known.tables.has(name) || views.length > 0;
  };

  const giveUp = (why: string): void => {
    opaque = true;
    const { text } = hazardOf(catalog);
    if (text) reasons.push(`${why}, and ${text}`);
  };

  for (const { sql, source = 'it', presumed } of pending) {
    if (sql === undefined) {
      giveUp(`the role may not read ${source}`);
      if (catalog.hidesOwnTables && !presumed)
        reasons.push(`the role may not read ${source}, nor list every table that it could write to`);
      continue;
    }
    const bare = withoutCommentsAndText(sql);
    const words = namesIn(bare);
    raises ||= RAISE.test(bare);
    if (hasKeyword(bare, 'execute')) giveUp(`${source} runs SQL that is put together at run time`);
    // Dialects differ on where a text or a comment ends, so stored code is also read with them left in.
    const readings = source !== 'it' || /[\\#$]|\b(?:execute|prepare|do)\b/i.test(sql) ? [bare, sql] : [bare];
    for (const reading of readings) {
      for (const { names: targets, changesRows } of writeClauses(reading)) {
        const found = targets.filter((name) => writeNamed(name, changesRows, source));
        const isHidden = found.length === 0 && catalog.partial && !words.has('temporary');
        if (isHidden && reading === bare && source !== 'it')
          reasons.push(`${source} writes to a table that the role cannot see (${targets.at(-1)})`);
      }
      const names = namesIn(reading);
      for (const routine of [...names].flatMap((name) => known.routines.get(name) ?? [])) {
        if (routines.has(routine) || (routine.kind === 'procedure' && !names.has('call'))) continue;
        routines.add(routine);
        if (routine.irreversible)
          reasons.push(`${source} calls ${routine.name}, which acts outside the transaction`);
        else pending.push({ sql: routine.body, source: source === 'it' ? routine.name : source });
      }
    }
  }
  const code = [...new Set(pending.slice(1).flatMap(({ sql }) => sql || []))];
  return { tables, code, opaque, raises, irreversible: reasons[0] };
}

/** With no trigger, it is for those that the table may have if the role cannot list them. */
export function reachOfTrigger(catalog: Catalog, table: StoredTable, trigger: Trigger | undefined): Reach {
  return follow(catalog, codeOf(table, trigger));
}

export function reachOf(catalog: Catalog, sql: string): Reach {
  return follow(catalog, { sql });
}

/** Why this SQL may write something that a rollback does not undo, as a clause whose "it" is the SQL. */
export function irreversibleReach(catalog: Catalog, sql: string): string | undefined {
  return reachOf(catalog, sql).irreversible;
}

/** False if `irreversibleReach` finds nothing for any SQL. */
export function hasIrreversible({ tables, routines, partial }: Catalog): boolean {
  return (
    tables.some(({ transactional }) => !transactional) ||
    routines.some(({ irreversible }) => irreversible) ||
    (partial && (routines.length > 0 || tables.some(({ triggers = [] }) => triggers.length > 0)))
  );
}
