import type { DataSource } from 'typeorm';
import { clearTimeout, setTimeout } from '../../database/real-time';
import type { Dialect } from '../../model/schema';
import { announced, intercept } from './intercept';
import { Sandbox } from './sandbox';

/** How long, in milliseconds, a state and its locks are held for tests that may never come. */
const LINGER = 1000;

/** Puts a data source in a sandbox while tests run, and takes it out as soon as other code needs it. */
export class Isolation {
  private current: { readonly sandbox: Sandbox; readonly stop: () => void } | undefined;
  private lingering: NodeJS.Timeout | undefined;
  private leaving: Promise<void> = Promise.resolve();

  constructor(
    private readonly dataSource: DataSource,
    private readonly dialect: Dialect,
    private readonly host?: DataSource,
  ) {}

  get sandbox(): Sandbox | undefined {
    return this.current?.sandbox;
  }

  /** From now on the application's queries go to the sandbox. It holds what it did, if nobody ended it. */
  async enter(): Promise<Sandbox> {
    this.stopLingering();
    await this.leaving;
    if (this.current) return this.current.sandbox;
    const sandbox = await Sandbox.open(this.dataSource, this.dialect, this.host);
    const isOver = (): boolean => this.lingering !== undefined || this.sandbox !== sandbox;
    const stop = intercept(this.dataSource, {
      separateRunners: true,
      query: (runner, request, real) =>
        isOver() ? this.leave().then(real) : announced(runner, request, () => sandbox.query(runner, request)),
      connect: (real) => (isOver() ? this.leave().then(real) : sandbox.runner.connect()),
      released: (runner) => sandbox.released(runner),
      closing: () => this.leave(),
    });
    this.current = { sandbox, stop };
    return sandbox;
  }

  /** Keeps the sandbox for the next `enter`, unless the application makes a query first. */
  linger(): void {
    // Nobody waits for this. The next `enter` or `leave` reports a failure.
    this.lingering ??= setTimeout(() => void this.leave().catch(() => undefined), LINGER);
  }

  /** Rolls everything back, and gives the application its database again. */
  leave(): Promise<void> {
    this.stopLingering();
    const { current } = this;
    this.current = undefined;
    if (current) this.leaving = current.sandbox.close().finally(current.stop);
    return this.leaving;
  }

  private stopLingering(): void {
    clearTimeout(this.lingering);
    this.lingering = undefined;
  }
}
