import { cannotRollBack, type IsolationRules, type RunSql } from '../../dialects/isolation';

/** A savepoint of ours. */
export interface Savepoint {
  readonly owner: object;
  readonly savepoint: string;
}

interface Write {
  readonly owner: object;
  readonly redo: () => Promise<unknown>;
}

const GUARD = 'scenarios_statement';

/**
 * The savepoints and writes of one test, on the one real connection. Savepoints nest and the
 * application's transactions need not, so undoing one owner's work repeats what others did since.
 */
export class SavepointJournal {
  /** Set once the real transaction is beyond repair. */
  broken: Error | undefined;
  private entries: (Savepoint | Write)[] = [];
  private marks = 0;
  /** A savepoint with no write after it. */
  private clean: string | undefined;
  private guardOnTop = false;

  constructor(
    private readonly run: RunSql,
    private readonly rules: IsolationRules,
    start: string,
  ) {
    this.clean = start;
  }

  /** Runs a statement so that its failure harms nothing else. */
  async attempt<Result>(statement: () => Promise<Result>): Promise<Result> {
    try {
      if (this.rules.aborts && this.clean === undefined) {
        await this.run(`${this.guardOnTop ? `RELEASE SAVEPOINT ${GUARD}; ` : ''}SAVEPOINT ${GUARD}`);
        this.clean = GUARD;
        this.guardOnTop = true;
      }
      return await statement();
    } catch (error) {
      await this.recover(error);
      throw error;
    }
  }

  wrote(owner: object, redo: () => Promise<unknown>): void {
    this.clean = undefined;
    if (this.entries.length > 0 && !this.rules.oneConnection) this.entries.push({ owner, redo });
  }

  async mark(owner: object): Promise<Savepoint> {
    const mark = { owner, savepoint: `scenarios_${++this.marks}` };
    await this.place(mark);
    return mark;
  }

  /** Undoes what the mark's owner did after it. The mark stays. */
  async undo(mark: Savepoint): Promise<void> {
    const since = this.entries.splice(this.entries.indexOf(mark) + 1);
    await this.run(`ROLLBACK TO SAVEPOINT ${mark.savepoint}`);
    this.clean = mark.savepoint;
    this.guardOnTop = false;
    try {
      for (const entry of since.filter(({ owner }) => owner !== mark.owner)) {
        if ('savepoint' in entry) await this.place(entry);
        else await entry.redo().then(() => this.wrote(entry.owner, entry.redo));
      }
    } catch (error) {
      this.broken = cannotRollBack('Overlapping transactions depend on each other', error);
      throw this.broken;
    }
  }

  /** Call if statements that this journal did not see may have failed. */
  async checkAlive(): Promise<void> {
    if (!this.broken) await this.recover(undefined);
  }

  lose(cause: unknown): void {
    const what = 'The transaction that holds the test has ended, by a statement or with its connection';
    this.broken ??= cannotRollBack(what, cause);
  }

  /** Call when no transaction is open. */
  async settle(): Promise<void> {
    const [first] = this.entries;
    this.entries = [];
    this.clean = undefined;
    this.guardOnTop = false;
    if (first && 'savepoint' in first) await this.run(`RELEASE SAVEPOINT ${first.savepoint}`);
  }

  private async place(mark: Savepoint): Promise<void> {
    await this.run(`SAVEPOINT ${mark.savepoint}`);
    this.entries.push(mark);
    this.clean = mark.savepoint;
    this.guardOnTop = false;
  }

  private async recover(cause: unknown): Promise<void> {
    const lost = this.rules.aborts
      ? await this.run(`ROLLBACK TO SAVEPOINT ${this.clean}`).then(
          () => false,
          () => true,
        )
      : await this.rules.isLost?.(this.run);
    if (lost) this.lose(cause);
  }
}
