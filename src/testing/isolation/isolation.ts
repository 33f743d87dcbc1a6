import type { DataSource } from 'typeorm';
import { clearTimeout, realNow, setTimeout } from '../../database/real-timers';
import type { Dialect } from '../../dialects/dialect';
import { usePrivateCache } from '../../typeorm/query-cache';
import { withQueryEvents } from '../../typeorm/query-events';
import { intercept } from './intercept';
import { RawConnections } from './raw-connections';
import { Sandbox } from './sandbox';

/** How long, in milliseconds, a state and its locks are held for tests that may never come. */
const RELEASE_DELAY_MS = 1000;

/** Puts a data source in a sandbox while tests run, and takes it out as soon as other code needs it. */
export class Isolation {
  private current: { readonly sandbox: Sandbox; readonly stop: () => void } | undefined;
  private leaveTimer: NodeJS.Timeout | undefined;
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
    this.cancelLeaveTimer();
    await this.leaving;
    if (this.current) return this.current.sandbox;
    const sandbox = await Sandbox.open(this.dataSource, this.dialect, this.host);
    const stop = this.route(sandbox, this.dataSource, this.host, () => this.leave());
    this.current = { sandbox, stop };
    return sandbox;
  }

  /** Sends the queries of another data source on this database to the sandbox too, until the function is called. */
  async share(dataSource: DataSource): Promise<() => void> {
    const stop = this.route(await this.enter(), dataSource, undefined, async () => undefined);
    const cache = usePrivateCache(dataSource);
    return () => {
      stop();
      cache.restore();
    };
  }

  /** Keeps the sandbox for the next `enter`, unless the application makes a query first. */
  leaveWhenIdle(): void {
    // Nobody waits for this. The next `enter` or `leave` reports a failure.
    this.leaveTimer ??= setTimeout(() => void this.leave().catch(() => undefined), RELEASE_DELAY_MS);
  }

  /** Rolls everything back, and gives the application its database again. */
  leave(): Promise<void> {
    this.cancelLeaveTimer();
    const { current } = this;
    this.current = undefined;
    if (current) this.leaving = current.sandbox.close().finally(current.stop);
    return this.leaving;
  }

  /** `closing` is called when the data source is about to disconnect. Returns a function that ends the routing. */
  private route(
    sandbox: Sandbox,
    dataSource: DataSource,
    host: DataSource | undefined,
    closing: () => Promise<void>,
  ): () => void {
    const isOver = (): boolean => this.leaveTimer !== undefined || this.sandbox !== sandbox;
    const rules = this.dialect.isolation;
    const raw = new RawConnections([dataSource, host ?? dataSource], sandbox, rules, {
      isOver,
      leave: () => this.leave(),
    });
    const stopIntercepting = intercept(dataSource, {
      separateRunners: true,
      // An open stream would keep the one connection from every other query.
      buffersStreams: !rules.oneConnection,
      query: (runner, request, real) =>
        isOver()
          ? this.leave().then(real)
          : withQueryEvents(runner, request, realNow, () => sandbox.query(runner, request)),
      connect: async (real, runner) => (isOver() ? this.leave().then(real) : raw.connectionFor(runner)),
      released: (runner) => sandbox.released(runner),
      closing,
    });
    return () => {
      stopIntercepting();
      raw.stop();
    };
  }

  private cancelLeaveTimer(): void {
    clearTimeout(this.leaveTimer);
    this.leaveTimer = undefined;
  }
}
