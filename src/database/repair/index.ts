import type { QueryRunner } from 'typeorm';
import { dialectOf } from '../../dialects';
import { entry, memo } from '../../model/memo';
import type { Group, PlainRows } from '../../model/plan';
import type { PlainRow } from '../../model/schema';
import type { Suite } from '../../read/suite';
import type { InsertStage } from '../insert-order';
import { mappingOf } from '../mapping';
import { Rejection, rejectionOf } from '../rejection';
import { tableRowsOf, type TableRows } from '../table-rows';
import { insertContents, type InsertRows, type WriteOptions } from '../write';
import { EditableState, plainCells, type Change, type RowId } from './editable-state';
import { keyOf, RowSearch } from './row-search';

/** Passes over the state. One more is needed for each deferred rule, and for each row that others were in the way of. */
const MOST_PASSES = 8;
const MOST_CASES_SHOWN = 3;

/** By group, the rules that a search has failed on. A load is tried again for each way past triggers, and each test. */
const unsettledRules = memo((_suite: Suite) => new Map<number, Set<string>>());

/** Rows of one table that cannot all stay as they are, since they clash with each other. */
interface Crowd {
  readonly rejection: Rejection;
  /** The positions of rows that no variant was found for. They go in first. */
  readonly first: number[];
}

/** Writes a state row by row, and changes each row that the database rejects until it is taken. */
class Repair {
  private readonly search: RowSearch;
  private readonly crowds = new Map<string, Crowd>();
  private readonly positions = new Map<PlainRow, number>();
  /** The deferred rules that have rejected rows, as SQL. Undefined stands for one that has no name. */
  private readonly deferred = new Set<string | undefined>();
  private mayRetry = false;

  constructor(
    private readonly runner: QueryRunner,
    private readonly suite: Suite,
    private readonly state: EditableState,
    private readonly options: WriteOptions,
    unsettled: ReadonlySet<string>,
  ) {
    this.search = new RowSearch(state, unsettled);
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
    const contents = tableRowsOf(state.rows, await mappingOf(runner, suite));
    for (const content of contents) this.notePositions(content);
    await insertContents(runner, suite, contents, this.options, (stage, insert) =>
      this.writeStage(stage, insert),
    );
  }

  /** A tree's rows are written in another order than the state's, so rows are told by their keys where they have any. */
  private notePositions({ table, target, rows }: TableRows): void {
    const planned = this.state.rows[table];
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

    for (let at = 0, size = crowd ? 1 : rows.length; at < rows.length;) {
      const chunk = rows.slice(at, at + size);
      const [row = {}] = chunk;
      const tryChange = (id: RowId, change: Change): Promise<Rejection | undefined> => {
        const cells = Object.entries(plainCells(id.table, change)).map(
          ([name, plain]) => [target.named.get(name)?.stored.name ?? name, plain] as const,
        );
        return tryRows([{ ...row, ...Object.fromEntries(cells) }]);
      };
      const index = this.positions.get(row);
      const vary = async (cause: Rejection): Promise<Rejection | undefined> => {
        if (index === undefined) return cause;
        const id = { table: this.state.tableNamed(table), index };
        const found = await this.search.run(id, cause, (change) => tryChange(id, change));
        if (found instanceof Rejection) return found;
        this.state.apply(id, found);
        return undefined;
      };

      // In a crowd, a row that would be taken as it is may leave no room for the next.
      const madeRoom = crowd !== undefined && (await vary(crowd.rejection)) === undefined;
      const rejection = madeRoom ? undefined : await tryRows(chunk);
      if (rejection && chunk.length > 1) {
        size = 1;
        continue;
      }
      const last = rejection && (await vary(rejection));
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
  const cases = `Its columns are read by ${names.slice(0, MOST_CASES_SHOWN).join(', ')}${more}. A case that needs a row which the rule forbids cannot be seeded.`;
  return ['None of the other values that were tried got past it.', ...(names.length > 0 ? [cases] : [])];
}

/**
 * The group's rows, with other values in the cells that the database rejects. Every case still holds on them. The
 * group has its times resolved against `now`, and the tables are empty before and after. Throws `Rejection`.
 */
export async function repairRows(
  runner: QueryRunner,
  suite: Suite,
  { group, now, rejection }: { readonly group: Group; readonly now: bigint; readonly rejection: Rejection },
  options: WriteOptions,
): Promise<PlainRows> {
  if (rejection.failure.rule?.columns.length === 0) throw rejection;
  const state = new EditableState(suite.model, group, now);
  const unsettled = entry(unsettledRules(suite), group.id, () => new Set<string>());
  // What follows the last stage is for rows that stay.
  const betweenStages: WriteOptions['betweenStages'] = async (written, next) => {
    if (next.length > 0) await options.betweenStages?.(written, next);
  };
  const last = await new Repair(runner, suite, state, { ...options, betweenStages }, unsettled).run(
    rejection,
  );
  if (!last) return state.rows;
  if (last.failure.rule) unsettled.add(keyOf(last.failure.rule));
  throw last.noting(notesOn(last, state));
}
