import type { Search, Step } from '../model/case';
import { demandHolds } from '../model/evaluate/steps';
import type { Setting } from '../model/reading';
import { rowsOf, type Row, type State } from '../model/state';
import type { CaseDemand } from './field-usage';
import { enoughHits, witnessesOf } from './witness';

/** Work is counted in rows looked at, never in time, so that the result is the same on every machine. */
export class Budget {
  private share = 0;

  constructor(private left: number) {}

  add(more: number): void {
    this.left += more;
  }

  /** Sets aside an equal part of what is left for the first of this many jobs. */
  divide(jobs: number): void {
    this.share = this.left / jobs;
  }

  /** False if the job's share does not cover the cost. */
  spend(cost: number): boolean {
    if (cost > this.share) return false;
    this.share -= cost;
    this.left -= cost;
    return true;
  }
}

const SEARCH_OVERHEAD = 10;

/** Tests demands on a state whose rows are changed in place. */
export class DemandChecker {
  private readonly state: Map<string, readonly Row[]>;
  private readonly stale = new Set<string>();
  private readonly witnesses = new Map<CaseDemand, ReadonlySet<Row> | undefined>();

  constructor(
    state: State,
    private readonly setting: Setting,
    readonly budget: Budget,
  ) {
    this.state = new Map(state);
  }

  /** To be called after any change to a row of the table. */
  changed(table: string): void {
    this.stale.add(table);
  }

  /** Whether the search is known to hold whatever becomes of this row. Ask only while every demand holds. */
  spares(reader: CaseDemand<Search>, row: Row): boolean {
    const { demand, owner } = reader;
    if (!this.witnesses.has(reader)) {
      const enough = enoughHits(demand);
      const known = enough !== undefined && this.prepare(demand);
      this.witnesses.set(
        reader,
        known ? witnessesOf(demand, enough, this.state, owner.inputs, this.setting) : undefined,
      );
    }
    return this.witnesses.get(reader)?.has(row) === false;
  }

  /** False also when the budget does not reach to find out. */
  holds(reader: CaseDemand): boolean {
    this.witnesses.delete(reader);
    return (
      this.prepare(reader.demand) && demandHolds(reader.demand, this.state, reader.owner.inputs, this.setting)
    );
  }

  /** Pays for running the demand, if the budget allows. */
  private prepare(demand: Step): boolean {
    const tables = demand.kind === 'search' ? demand.query.from.map(({ table }) => table) : [];
    const cost = tables.reduce((sum, table) => sum + SEARCH_OVERHEAD + rowsOf(this.state, table).length, 0);
    if (!this.budget.spend(cost)) return false;
    for (const table of tables) {
      // Indexes are cached by array.
      if (this.stale.delete(table)) this.state.set(table, [...rowsOf(this.state, table)]);
    }
    return true;
  }
}
