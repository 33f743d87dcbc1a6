import { clearTimeout, setTimeout } from '../../database/real-timers';

/** How long, in milliseconds, a transaction may sit idle before the statements that wait for it are run anyway. */
const IDLE_TRANSACTION_MS = 500;

interface Waiter {
  readonly canRun: () => boolean;
  readonly run: () => void;
}

/** Runs statements one at a time, in order, but holds back those that should wait for a transaction. */
export class StatementQueue {
  private readonly waiting: Waiter[] = [];
  private running = false;
  private timer: NodeJS.Timeout | undefined;

  get busy(): boolean {
    return this.running || this.waiting.length > 0;
  }

  /** Resolves when all that could run before it has run. */
  pause(): Promise<void> {
    return this.take(() => Promise.resolve());
  }

  async take<Result>(work: () => Promise<Result>, canRun = (): boolean => true): Promise<Result> {
    await new Promise<void>((run) => {
      this.waiting.push({ canRun, run });
      this.advance();
    });
    try {
      return await work();
    } finally {
      this.running = false;
      this.advance();
    }
  }

  private advance(): void {
    if (this.running || this.waiting.length === 0) return;
    const next = this.waiting.findIndex((each) => each.canRun());
    if (next >= 0) this.start(next);
    else this.timer ??= setTimeout(() => this.start(0), IDLE_TRANSACTION_MS);
  }

  private start(index: number): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.running = true;
    this.waiting.splice(index, 1)[0]?.run();
  }
}
