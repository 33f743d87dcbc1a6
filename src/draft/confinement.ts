import { Socket } from 'node:net';
import { override } from '../typeorm/override';
import { Trace } from './trace/trace';

/** What `Socket.connect` is asked to reach: `host:port`, or the path of a socket. */
function addressOf(args: readonly unknown[]): string {
  // `net.connect` hands its arguments on as one array.
  const [first, second] = args.flat();
  const given =
    typeof first === 'object'
      ? first
      : Number.isNaN(Number(first))
        ? { path: first }
        : { port: first, host: typeof second === 'string' ? second : undefined };
  const { path, host, port } = given as { path?: string; host?: string; port?: number };
  return path ?? `${host ?? 'localhost'}:${port}`;
}

function fail(fault: string): Error {
  const trace = Trace.current();
  if (trace) trace.fault ??= fault;
  return new Error(`While drafting, ${fault}.`);
}

/** Hundreds of runs would bury the progress under their logs. */
function silenceRuns(stream: NodeJS.WriteStream): () => void {
  const write = stream.write.bind(stream) as Function;
  return override(stream, {
    write(...args: unknown[]): unknown {
      return write(...(Trace.current() ? ['', ...args.slice(1)] : args));
    },
  });
}

/** Keeps the application's code from other servers, and from ending the process. */
export class Confinement {
  private readonly allowed: Set<string>;
  private isClosed = false;
  private readonly undo: (() => void)[] = [];

  /** Until `close`, each address that is reached joins the allowed ones. That is how the database's is learnt. */
  constructor(allowed: readonly string[]) {
    this.allowed = new Set(allowed);
    const connect = Reflect.get(Socket.prototype, 'connect') as Function;
    const permits = (address: string): boolean => this.permits(address);
    function confined(this: Socket, ...args: unknown[]): unknown {
      const address = addressOf(args);
      if (permits(address)) return Reflect.apply(connect, this, args);
      const error = fail(`its connection to ${address} was refused`);
      // As with a real refusal, the caller has time to listen for the error and to queue its writes.
      Object.assign(this, { connecting: true });
      setImmediate(() => this.destroy(error));
      return this;
    }
    this.undo.push(override(Socket.prototype, { connect: confined }));
  }

  private permits(address: string): boolean {
    if (!this.isClosed) this.allowed.add(address);
    return this.allowed.has(address) || this.allowed.has(address.replace(/:\d+$/, ''));
  }

  /** Call this once the data source is connected, and before the application's code is loaded. */
  close(): void {
    this.isClosed = true;
    const exit = (): never => {
      throw fail('it called process.exit');
    };
    // Node raises a rejection that nobody handles as such an exception too.
    const listeners = process.listeners('uncaughtException');
    const survive = (): void => void fail('it threw where nothing could catch it');
    process.removeAllListeners('uncaughtException').on('uncaughtException', survive);
    this.undo.push(silenceRuns(process.stdout), silenceRuns(process.stderr));
    this.undo.push(override(process, { exit }), () => {
      process.off('uncaughtException', survive);
      for (const listener of listeners) process.on('uncaughtException', listener);
    });
  }

  release(): void {
    for (const undo of this.undo.splice(0)) undo();
  }
}
