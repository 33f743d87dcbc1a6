import type { QueryRunner } from 'typeorm';
import { dialectOf } from '../../dialects';
import { entry, memo } from '../../model/memo';
import type { Group } from '../../model/plan';
import type { PlainRow } from '../../model/schema';
import type { Suite } from '../../read/suite';
import type { InsertStage } from '../insert-order';
import { mappingOf } from '../mapping';
import { Rejection, rejectionOf } from '../rejection';
import { tableRowsOf, type TableRows } from '../table-rows';
import { leadOf, readZones } from '../time-zones';
import { insertContents, type InsertRows, type WriteOptions } from '../write';
import { EditableState, plainCells, type Change } from './editable-state';
import { withRepairs, type Repaired } from './memory';
import { keyOf, RowSearch } from './row-search';
import type { LeadIn } from './variants';

/** Passes over the state. One more is needed for each deferred rule, and for each row that others were in the way of. */
const MOST_PASSES = 8;
const MOST_CASES_SHOWN = 3;
const FORBIDDEN = 'A case that needs a row which the rule forbids cannot be seeded.';
/** How many cases one change may break, in the order of trying, when cases may be given up. */
const LOSSES = [1, 4, Infinity];

/** By group, the rules that a search has failed on. A load is tried again for each way past triggers, and each test. */
const unsettledRules = memo((_suite: Suite) => new Map<string, Set<string>>());

/** Rows of one table that cannot all stay as they are, since they clash with each other. */
interface Crowd {
  readonly rejection: Rejection;
  /** The positions of rows that no variant was found for. They go in first. */
  readonly first: number[];
}

interface Task {
  readonly group: Group;
  readonly state: EditableState;
  /** The rules that an earlier search failed on. */
  readonly unsettled: ReadonlySet<string>;
  /** Empty if every case must still hold. */
  readonly losses: readonly number[];
  readonly leadIn: LeadIn;
}

/** Writes a state row by row, and changes each row that the database rejects until it is taken. */
class Repair {
  /** The cases that were given up, each with the rejection that its row met. */
  readonly lost = new Map<string, Rejection>();
  private readonly state: EditableState;
  private readonly search: RowSearch;
  private readonly crowds = new Map<string, Crowd>();
  private readonly positions = new Map<PlainRow, number>();
  /** The deferred rules that have rejected rows, as SQL. Undefined stands for one that has no name. */
  private readonly deferred = new Set<string | undefined>();
  private mayRetry = false;

  constructor(
    private readonly runner: QueryRunner,
    private readonly suite: Suite,
    private readonly task: Task,
    private readonly options: WriteOptions,
  ) {
    this.state = task.state;
    this.search = new RowSearch(task.state, task.unsettled, task.leadIn);
  }

  /** Leaves the database as it was, and the state as the database takes it. Otherwise gives the last rejection. */
  async run(first: Rejection): Promise<Rejection | undefined> {
    let rejection: Rejection | undefined = first;
    this.mayRetry = true;
    for (let pass = 0; rejection && pass < MOST_PASSES; pass++) {
      this.noteDeferred(rejection);
      if (!this.mayRetry) break;
      this.mayRetry = false;
      rejection = await rejectionOf(this.runner, () => this.pass(), 'undo');
    }
    return rejection;
  }

  /** A deferred rule is made immediate, so that it points to the row that breaks it. */
  private noteDeferred({ failure: { deferred, violation, error } }: Rejection): void {
    const { quote } = dialectOf(this.runner).syntax;
    const path = [error.schema ?? [], error.constraint ?? []].flat();
    const name = violation?.kind !== 'trigger' && path.length === 2 ? path.map(quote).join('.') : undefined;
    if (!deferred || this.deferred.has(name)) return;
    this.deferred.add(name);
    this.mayRetry = true;
  }

  private async pass(): Promise<void> {
    const { runner, suite, state } = this;
    const { makeImmediate } = dialectOf(runner).rejections;
    const names = [...this.deferred].filter((name) => name !== undefined);
    if (makeImmediate && this.deferred.size > 0)
      await runner.query(makeImmediate(this.deferred.has(undefined) ? [] : names));
    const { rows } = withRepairs(this.task.group, { cells: state.changed, inputs: state.changedInputs });
    const contents = tableRowsOf(rows, await mappingOf(runner, suite));
    for (const content of contents) this.notePositions(content, rows[content.table]);
    await insertContents(runner, suite, contents, this.options, (stage, insert) =>
      this.writeStage(stage, insert),
    );
  }

  /** A tree's rows are written in another order than the state's, so rows are told by their keys where they have any. */
  private notePositions({ table, target, rows }: TableRows, planned: readonly PlainRow[] | undefined): void {
    if (!planned) return;
    const key = target.metadata?.treeType ? this.state.tableNamed(table).primaryKey : [];
    const byKey = new Map(planned.map((row, at) => [JSON.stringify(key.map((name) => row[name])), at]));
    for (const [at, row] of rows.entries()) {
      const own = JSON.stringify(key.map((name) => row[target.named.get(name)?.stored.name ?? name]));
      this.positions.set(row, key.length > 0 ? (byKey.get(own) ?? at) : at);
    }
  }

  private async writeStage(
    { contents, cyclic }: InsertStage,
    insert: InsertRows,
  ): Promise<readonly TableRows[]> {
    const written: TableRows[] = [];
    for (const content of contents) {
      const accepted: PlainRow[] = [];
      const tryRows = async (rows: readonly PlainRow[]): Promise<Rejection | undefined> => {
        let inserted: readonly TableRows[] = [];
        const work = async (): Promise<void> =>
          void (inserted = await insert({ contents: [{ ...content, rows }], cyclic }));
        // Rows that refer to each other can only go in together. Alone, each is tried up to its foreign keys.
        const rejection = await rejectionOf(this.runner, work, cyclic ? 'undo' : 'keep');
        if (rejection && !(cyclic && rejection.failure.violation?.kind === 'foreignKey')) return rejection;
        for (const row of cyclic ? rows : inserted.flatMap((each) => each.rows)) accepted.push(row);
        return undefined;
      };
      await this.writeRows(content, tryRows);
      written.push({ ...content, rows: accepted });
    }
    return cyclic ? insert({ contents: written, cyclic }) : written;
  }

  /** Sends twice as many rows after each success, and one after a rejection. */
  private async writeRows(
    content: TableRows,
    tryRows: (rows: readonly PlainRow[]) => Promise<Rejection | undefined>,
  ): Promise<void> {
    const { table, target } = content;
    const crowd = this.crowds.get(table);
    const rankOf = (row: PlainRow): number => crowd?.first.indexOf(this.positions.get(row) ?? -1) ?? -1;
    const refersToItself = target.stored.foreignKeys.some((key) => key.table === target.stored.name);
    const rows = refersToItself ? content.rows : content.rows.toSorted((a, b) => rankOf(b) - rankOf(a));
    const withCells = (row: PlainRow, cells: PlainRow = {}): PlainRow => {
      const named = Object.entries(cells).map(
        ([name, plain]) => [target.named.get(name)?.stored.name ?? name, plain] as const,
      );
      return { ...row, ...Object.fromEntries(named) };
    };
    // A row follows a parent's key that was changed earlier in this pass.
    const upToDate = (row: PlainRow): PlainRow =>
      withCells(row, this.state.changed.get(table)?.get(this.positions.get(row) ?? -1));

    for (let at = 0, size = crowd ? 1 : rows.length; at < rows.length;) {
      const chunk = rows.slice(at, at + size);
      const [row = {}] = chunk;
      const index = this.positions.get(row);
      const vary = async (cause: Rejection, mostLost = 0): Promise<Rejection | undefined> => {
        if (index === undefined) return cause;
        const id = { table: this.state.tableNamed(table), index };
        const tryChange = (change: Change): Promise<Rejection | undefined> =>
          tryRows([withCells(upToDate(row), plainCells(id.table, change))]);
        const found = await this.search.run(id, cause, tryChange, mostLost);
        if (found instanceof Rejection) return found;
        for (const { name } of this.state.apply(found)) this.lost.set(name, cause.noting([FORBIDDEN]));
        return undefined;
      };

      // In a crowd, a row that would be taken as it is may leave no room for the next.
      const madeRoom = crowd !== undefined && (await vary(crowd.rejection)) === undefined;
      const rejection = madeRoom ? undefined : await tryRows(chunk.map(upToDate));
      if (rejection && chunk.length > 1) {
        size = 1;
        continue;
      }
      let last = rejection && (await vary(rejection));
      for (const mostLost of this.task.losses) if (rejection && last) last = await vary(rejection, mostLost);
      if (last) this.giveUp(last, table, index);
      at += chunk.length;
      size = rejection || crowd ? 1 : 2 * size;
    }
  }

  /** Ends the pass. If the row clashed with earlier ones, the next pass starts with it and moves the others. */
  private giveUp(rejection: Rejection, table: string, index: number | undefined): never {
    const kind = rejection.failure.rule?.kind;
    if ((kind === 'exclusion' || kind === 'unique') && index !== undefined) {
      const { first } = entry(this.crowds, table, () => ({ rejection, first: [] }));
      this.mayRetry = !first.includes(index);
      first.push(index);
    }
    throw rejection;
  }
}

/** What the search adds to a rejection that it could not settle. */
function notesOn({ failure: { rule } }: Rejection, state: EditableState): string[] {
  if (!rule || rule.columns.length === 0) return [];
  const names = state.casesReading(rule.content.table, rule.columns).map(({ name }) => JSON.stringify(name));
  const more = names.length > MOST_CASES_SHOWN ? ` and ${names.length - MOST_CASES_SHOWN} more` : '';
  const cases = `Its columns are read by ${names.slice(0, MOST_CASES_SHOWN).join(', ')}${more}. ${FORBIDDEN}`;
  return ['None of the other values that were tried got past it.', ...(names.length > 0 ? [cases] : [])];
}

/** A group that the database has rejected. Its times are resolved against `now`. */
interface Rejected {
  readonly group: Group;
  readonly now: bigint;
  readonly rejection: Rejection;
  /** Cases may be given up if there is no other way. */
  readonly mayLoseCases: boolean;
}

/**
 * Finds other values for the cells that the database rejects. The tables are empty before and after. Throws
 * `Rejection` if there are none on which the cases hold.
 */
export async function repairGroup(
  runner: QueryRunner,
  suite: Suite,
  { group, now, rejection, mayLoseCases }: Rejected,
  options: WriteOptions,
): Promise<Repaired> {
  if (rejection.failure.rule?.columns.length === 0) throw rejection;
  // What follows the last stage is for rows that stay.
  const betweenStages: WriteOptions['betweenStages'] = async (written, next) => {
    if (next.length > 0) await options.betweenStages?.(written, next);
  };
  const zones = await readZones(runner, suite);
  const leadIn: LeadIn = ({ table, target }, column) =>
    leadOf(runner, target.named.get(column)?.stored.typeName ?? '', zones.offsetOf(table, column), zones);
  const repair = async (losses: readonly number[]): Promise<Repaired> => {
    const state = new EditableState(suite.model, group, now);
    const unsettled = entry(unsettledRules(suite), `${group.id} ${losses.length}`, () => new Set<string>());
    const search = new Repair(
      runner,
      suite,
      { group, state, unsettled, losses, leadIn },
      { ...options, betweenStages },
    );
    const last = await search.run(rejection);
    if (!last)
      return { planned: group, cells: state.changed, inputs: state.changedInputs, lost: search.lost };
    const { rule } = last.failure;
    if (rule) unsettled.add(keyOf(rule));
    const isRead = rule && state.casesReading(rule.content.table, rule.columns).length > 0;
    if (mayLoseCases && isRead && losses.length === 0) return repair(LOSSES);
    throw last.noting(notesOn(last, state));
  };
  return repair([]);
}
