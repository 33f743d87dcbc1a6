import type { DataSource } from 'typeorm';
import {
  cannotRollBack,
  type IsolationRules,
  type RawMethods,
  type RawRoute,
} from '../../dialects/isolation';
import { watchConnections } from '../../typeorm/driver-connections';
import { override } from '../../typeorm/override';
import { isDirectCall } from '../../typeorm/runners';
import { refuseWorkOfEndedTest } from './call-context';
import type { Sandbox } from './sandbox';

export interface SandboxHolder {
  /** Whether tests have stopped using the sandbox, so that a query is meant for the real database. */
  readonly isOver: () => boolean;
  readonly leave: () => Promise<void>;
}

/** Set while we call a driver's method ourselves. It does not reach the callbacks that the application gave. */
let passing = false;

function pass<Result>(call: () => Result): Result {
  const before = passing;
  passing = true;
  try {
    return call();
  } finally {
    passing = before;
  }
}

/** Sends to the sandbox what the application gives to the driver itself, past TypeORM's query runners. */
export class RawConnections {
  private readonly restores = new Map<object, () => void>();
  private readonly stops: readonly (() => void)[];
  private readonly facades = new WeakMap<object, object>();

  constructor(
    dataSources: readonly DataSource[],
    private readonly sandbox: Sandbox,
    private readonly rules: IsolationRules,
    private readonly holder: SandboxHolder,
  ) {
    this.stops = [...new Set(dataSources)].map((each) => watchConnections(each, (raw) => this.divert(raw)));
  }

  /** What `connect` gives a runner: the sandbox's connection, whose queries belong to the runner's transaction. */
  connectionFor(runner: object): object {
    const { connection } = this.sandbox;
    if (this.rules.oneConnection) return connection.raw;
    const refusals = (this.rules.resettingMethods ?? []).map((name) => [name, () => refuseReset(name)]);
    const methods: RawMethods = {
      ...this.rules.rawMethods(this.routeFor(runner)),
      ...(Object.fromEntries(refusals) as RawMethods),
      release: () => undefined,
    };
    const facade =
      this.facades.get(runner) ??
      new Proxy(connection.raw, {
        get: (raw, name, self) =>
          typeof name === 'string' && Object.hasOwn(methods, name)
            ? methods[name]
            : Reflect.get(raw, name, self),
      });
    this.facades.set(runner, facade);
    return facade;
  }

  stop(): void {
    for (const stop of [...this.stops, ...this.restores.values()]) stop();
  }

  private divert(raw: object): void {
    // The queries by which a pool sets up our own new connection must not wait for the sandbox.
    if (this.restores.has(raw) || this.sandbox.connection.connecting) return;
    const standIns = Object.entries(this.rules.rawMethods(this.routeFor(raw, raw))).flatMap(
      ([name, method]) => {
        const original: unknown = Reflect.get(raw, name);
        if (typeof original !== 'function') return [];
        const standIn = (...values: never[]): unknown =>
          passing || isDirectCall() || this.leavesAtOnce()
            ? Reflect.apply(original, raw, values)
            : method(...values);
        return [[name, standIn] as const];
      },
    );
    this.restores.set(raw, override(raw, Object.fromEntries(standIns)));
  }

  /** Gives a synchronous driver its real database back, if the tests are over. */
  private leavesAtOnce(): boolean {
    if (!this.rules.rollBackAtOnce || !this.holder.isOver()) return false;
    refuseWorkOfEndedTest();
    pass(() => this.sandbox.connection.rollBackAtOnce());
    this.holder.leave().catch(() => undefined);
    return true;
  }

  /** `own` is the connection that the query would have used without us. */
  private routeFor(owner: object, own?: object): RawRoute {
    const { sandbox, holder } = this;
    const target = (): object => sandbox.connection.raw;
    return {
      target,
      async query(sql, parameters, send) {
        refuseWorkOfEndedTest();
        if (!holder.isOver())
          return sandbox.execute(owner, sql, parameters, (text) => pass(() => send(target(), text)));
        if (!own) throw new Error('This connection was taken during the tests of a block that has ended.');
        await holder.leave();
        return pass(() => send(own, sql));
      },
      now(sql, send) {
        refuseWorkOfEndedTest();
        pass(() => sandbox.admit(sql));
        return pass(send);
      },
    };
  }
}

function refuseReset(name: string): never {
  throw cannotRollBack(`The connection's ${name} would end the transaction that holds the test`);
}
