import { demandHolds } from '../model/evaluate/steps';
import type { Setting } from '../model/reading';
import { rowsOf, type Row, type State } from '../model/state';
import type { Reader } from './readers';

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
export class Judge {
  private readonly state: Map<string, readonly Row[]>;
  private readonly stale = new Set<string>();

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

  /** False also when the budget does not reach to find out. */
  holds({ demand, owner }: Reader): boolean {
    const tables = demand.kind === 'search' ? demand.sources.map(({ table }) => table) : [];
    const cost = tables.reduce((sum, table) => sum + SEARCH_OVERHEAD + rowsOf(this.state, table).length, 0);
    if (!this.budget.spend(cost)) return false;
    for (const table of tables) {
      // Indexes are cached by array.
      if (this.stale.delete(table)) this.state.set(table, [...rowsOf(this.state, table)]);
    }
    return demandHolds(demand, this.state, owner.inputs, this.setting);
  }
}
